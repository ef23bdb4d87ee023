"""The words of every finding: things that are legal on the platform, and almost surely not meant."""

import re
from typing import NamedTuple


class Finding(NamedTuple):
    code: str
    step: str
    records: int
    message: str
    fix: str


CATALOGUE = {
    "presavepage-returned-array": (
        "preSavePage returned an array. The platform drops such a page without an error or a count.",
        "Return an object: { data: records, errors: options.errors }.",
    ),
    "function-missing": (
        '{hook} is wired to "{function}", which the script "{script}" does not define. Each record that reaches it '
        "fails.",
        "{advice}",
    ),
    "async-hook": (
        '{hook} is wired to "{function}" of the script "{script}", which is async. It returns a Promise, which nothing '
        "waits for, so each record that reaches it fails.",
        "Remove async and await. Calls of integrator-api give their results at once.",
    ),
    "promises-returned": (
        "{stage} returned an array of Promises. Nothing waits for them, so each counts as an empty object.",
        "Remove async and await from the function that is called for each record.",
    ),
    "python-stand-in": (
        "A Python function stood in for {hook}. The platform will not run it.",
        "Port it to JavaScript, wire that as {hook}, and check the port with run.compare.",
    ),
    "no-array-returned": (
        "{stage} returned no array, so the platform fails every record of the page.",
        "Look for a missing return, or an object round the array. Return one element for each record.",
    ),
    "bare-record-returned": (
        "{stage} returned records without their wrapper. The platform counts each as ignored and sends nothing.",
        "Wrap each record: { data: record }.",
    ),
    "wrapper-returned": (
        "postResponseMap returned { data: record }, as preMap does. Later steps get each record inside that field.",
        "Return the records themselves, with no wrapper.",
    ),
    "data-and-errors": (
        "{stage} returned both data and errors for a record. It is sent and also fails, so a retry sends it again.",
        "Return { errors } alone to hold a record back, or { data } alone and log the warning.",
    ),
    "error-without-message": (
        "{stage} returned an error whose message is lost or is no text: {example}. The platform takes a result as "
        "JSON, which leaves out the message of an Error.",
        "Write each error as { code: 'MY_CODE', message: e.message }.",
    ),
    "errors-not-a-list-of-objects": (
        "{stage} returned errors as {example}. They fail the record here, but the platform documents only an array "
        "of objects, and may lose their text.",
        "Write errors: [{ code: 'MY_CODE', message: text }].",
    ),
    "new-error-without-errors": (
        "An element of newErrorsAndRetryData has no errors, so nothing fails: {example}.",
        "Write each as { retryData: record, errors: [{ code: 'MY_CODE', message: text }] }.",
    ),
    "error-after-write": (
        "{stage} failed records that the destination had already accepted. A retry would write them twice.",
        "Mend {stage} first, then retry only the records that the destination does not hold.",
    ),
    "unrouted-records": (
        "No branch took these records. The platform drops them without an error or a count.",
        "Add a last branch with no inputFilter, or have the script return its index. Leave its pageProcessors "
        "empty to discard them on purpose.",
    ),
    "branch-filter-wrapped": (
        'The filter of branch "{branch_name}" is wrapped like an export\'s. The platform stores no filter, so the '
        "branch takes every record.",
        'Write inputFilter as { "version": "1", "rules": [...] }, without "type" and "expression".',
    ),
    "branch-filter-unused": (
        'Branch "{branch_name}" has a filter, but its router is a pass-through, which takes every record.',
        "Set routeRecordsTo and routeRecordsUsing on the router.",
    ),
    "routing-unused": (
        "{field} decides nothing, because the router routes in another way.",
        "To route by it, set routeRecordsUsing: {using}. Otherwise remove it.",
    ),
    "field-not-read": (
        "Nothing here knows or reads {fields}. The document keeps what it holds, and the platform may act on it.",
        "Check the name and the indentation. If they are right, check this part on the platform.",
    ),
    "hook-on-wrong-step": (
        "{hook} is set on the {owner}, where the platform drops it on saving. It never runs.",
        "Put {hook} {home}.",
    ),
    "filter-not-stored": (
        "{field} is a bare array of rules. The platform saves that without an error and stores no filter.",
        'Write { "type": "expression", "expression": { "version": "1", "rules": [...] } }, or a condition.',
    ),
    "shared-step-changed": (
        "This step is shared, so the change also holds for {flows}.",
        "If it is meant for this flow alone, undo it, and give this flow a step of its own or filter on a branch.",
    ),
    "lookup-result-unused": (
        "Nothing takes this lookup's results into the record, so later steps never see them.",
        "Give the flow's entry a responseMapping, such as {name: data.0.name}.",
    ),
    "lookup-path-misses-data": (
        'The response mapping reads "{extract}", which finds nothing: a lookup\'s results are a list under `data`.',
        'Read "{path}".',
    ),
    "response-mapping-reversed": (
        'The response mapping writes "{path}" from "{field}", which no lookup\'s response has. Its sides are reversed.',
        "Write `{field}: {path}`. The record's field is the generate, and the response's path the extract.",
    ),
    "template-broken": ("The template at {field} does not parse. {reason}.", "{advice}"),
    "unknown-helper": (
        'The template at {field} calls "{helper}", which is no helper. Each record that reaches it fails.',
        "{advice}",
    ),
    "lookup-unbound": (
        'Nothing answers the lookup "{lookup}", so it found nothing for any record.',
        "Bind a Lookup table or a function to it. For a lookup cache, call fill_cache on the workspace.",
    ),
    "search-missing": (
        'The operation "{operation}" needs a search in {field}, and the platform cannot do it without one. Here '
        "every record was taken as {taken}.",
        "Say in {field} how to find the existing record.",
    ),
    "setting-unused": ("{field} has no effect {reason}.", "{advice}"),
    "ignore-unused": (
        '{field} skips nothing when the operation is "{operation}".',
        "Use ignoreExisting with add or insert, and ignoreMissing with update or delete.",
    ),
    "blank-search": (
        "A value was empty, so NetSuite is asked for any record whose field is blank: {example}. If there is just "
        "one, it is taken as the match.",
        "Search by a field that every record has, or filter out the records that lack it.",
    ),
    "search-not-json": (
        "A search's expression is no JSON array once it is rendered, so NetSuite could not run it: {example}. Here "
        "its binding answered.",
        "Check its brackets. If a value can hold a quote, write it as {{{jsonEncode name}}}.",
    ),
    "condition-unsupported": (
        'The body row "{row}" is mapped when record_updated, which fails every record of an add.',
        "Remove the condition, or make the operation addupdate.",
    ),
    "first-line-only": (
        'The list "{list}" has a jsonPath, so NetSuite gets only its first line.',
        "Remove the jsonPath. The [*] in the rows' extracts makes the lines.",
    ),
    "mock-used": (
        "One saved mock answered every record, so they all got the same results.",
        "Bind a Lookup table or a function to the step.",
    ),
    "resolved-without-responder": (
        "This run resolved open errors of an earlier one, though the responder that had refused them was not bound.",
        "If you left it out by mistake, run again with it: your destination has not seen these records.",
    ),
    "no-children": (
        "These records have no array at pathToMany. The platform does nothing for them and reports success.",
        "Check pathToMany. For a record that is an array of rows, leave it blank.",
    ),
    "id-not-found": (
        'The destination took these records, but its answer has no id at "{example}", so they failed. '
        "They were probably written, and a retry would write them twice.",
        "Compare the path with a body in run.responses(). Resolve the errors of records that the destination holds.",
    ),
    "data-uri-fails": (
        "dataURITemplate cannot be rendered, so these records have no link. {example}",
        "Mend the template.",
    ),
    "lookup-body-reads-record": (
        'The body of the lookup "{lookup}" reads record.NAME. It sees fields by their bare names only, so on the '
        "platform that value is blank.",
        "Leave out `record.` there.",
    ),
    "source-request-fails": (
        "The source's request cannot be rendered, so on the platform the run would fail. Here its data was read.",
        "See the output of the source's request stage for the cause.",
    ),
    "file-name-repeated": (
        "Several files have one name, so the destination would keep only the last. run.files numbers the others.",
        "Put something that differs, such as {{timestamp}} or a field of the record, in file.fileName.",
    ),
    "mock-replaced-data": (
        "A test run replays a step's saved mock, so what is bound to this one was not read.",
        "Remove the step's mockOutput, or run without test.",
    ),
    "records-path-unmatched": (
        'webhook.pathToRecords is "{path}", which finds no array or object in some requests. Their whole body was '
        "read instead.",
        "Give the path from the top of the body, such as events or body.bills, and bind one item for each request.",
    ),
    "delta-window-empty": (
        "The delta window is empty: there is no checkpoint and no delta.startDate, or it is not before the run, or "
        "not before the checkpoint of the flow that this one stays behind.",
        "Set delta.startDate, give the run a window, run that other flow, or reset the workspace's checkpoints.",
    ),
    "delta-leader-not-run": (
        "This export is to stay behind the {leader}, which has no checkpoint yet, so nothing held its window back.",
        "Run that flow first, with a function bound to its delta export.",
    ),
    "once-not-marked": (
        "The function gave a DataFrame or a file, which is never marked, so the next run reads these records again.",
        "Have it return dicts that it keeps. A completed run sets once.booleanField on them.",
    ),
    "next-flow-skipped": (
        "The next {what} did not run. {reason}",
        "To run it, add and enable its flow, and bind its sources by name in the same call.",
    ),
    "flow-loop": (
        "These flows start each other without end: {path}. The loop was stopped here.",
        "Remove one link from _runNextFlowIds or _runNextExportIds.",
    ),
    "not-simulated": (
        "{feature} is not simulated, so {effect}.",
        "Check this part on the platform.",
    ),
    "shadowed-branch": (
        'Branch "{branch}" took nothing, because "{by}" comes first and takes the records that it matches.',
        "{advice}",
    ),
    "empty-branch": (
        'No record went down branch "{branch}".',
        "Check its rule against the router's input, or try data that should take it.",
    ),
    "unknown-field": ('{stage} reads "{field}", which no record has.', "{advice}"),
    "unknown-setting": ('{stage} reads "{field}", which is not set for this step.', "{advice}"),
    "missing-number-matched": (
        'A rule reads "{field}" as 0 where it is missing, null or "", and that decided what became of these records.',
        "Write the comparison as ({field} is not None and ...), or as ({field} is None or ...) if they should match.",
    ),
    "array-extract-unused": (
        'The {type} row "{row}" has an extract and no buildArrayHelper. The platform does not read that extract.',
        "In its place, write {instead}.",
    ),
    "array-entry-lost": (
        'An entry of the row "{row}" reads {extract}. The platform then loses the whole array, without an error.',
        "Read every row with $[*], or leave out the entry's extract and read $[0].name in its mappings.",
    ),
    "row-without-destination": (
        "A mapping row has no generate, so it writes nothing: {row}.",
        "Name the field that it should write, or remove the row.",
    ),
    "array-of-arrays": (
        'The row "{row}" has the dataType arrayarray. The platform saves that, and fails each record that reaches it.',
        "Build the array of arrays in a postMap hook.",
    ),
    "invalid-date-written": (
        'The row "{example}" could not read a date, and wrote the text "Invalid date". That fails no record.',
        "Set the row's extractDateFormat to the format of the source. Without one it is YYYY-MM-DD HH:mm:ss.",
    ),
    "existence-lookup-failed": (
        "The lookup that tells whether a record exists failed ({example}). The platform takes that for not found, "
        "without an error, so a record may be created twice.",
        "Mend the lookup, or search in a lookup step before the import, where a failure is an error.",
    ),
    "change-not-carried": (
        '{stage} reads "{field}", which only the {hook} of {by} sets. That hook shapes its own request, and no more.',
        "Set it in the source's preSavePage, in a postResponseMap, or with a response mapping.",
    ),
    "boolean-compared-as-text": (
        'A rule compares the boolean "{field}" with the text "{text}", which it never equals.',
        "Write {value} without quotes.",
    ),
    "field-name-as-text": (
        'The row "{row}" writes the text `{text}` for every record, as an extract without $ is a constant.',
        "For the field, write {instead}. To keep the text, give it as the row's hardCodedValue.",
    ),
    "field-without-record": (
        'A template reads "{name}", which is blank here: the fields are under {root}.',
        "Write {instead} in its place.",
    ),
    "text-compared-as-number": ("A rule {problem}.", "{advice}"),
    "duplicate-trace-keys": (
        "These records left the source and share a trace key{such_as}; the first with each key is counted too. The "
        "platform processes each, and mixes up their errors.",
        "Remove the repeats, or have the destination refuse them. If they are different records, choose another key.",
    ),
    "page-failed-by-one-record": (
        "{stage} throws on {keys} alone. The platform failed the other records of each such page too.",
        "Catch the error for each record, and report it for that record only.",
    ),
    "file-settings-misfit": ("The export's file settings do not fit {file}: {problem}.", "{advice}"),
    "sheets-not-read": (
        'Only the first visible sheet of {file}, "{sheet}", was read. It also has data in {others}.',
        "Put the sheet with the records first, or save each sheet as a file of its own.",
    ),
    "zero-padded-numbers": (
        "Cell {cell} of {file} is a number with the format {format}. Such cells were read as the text that they show, "
        "leading zeros included, but the platform may deliver the bare number.",
        "Store the column as text, so that every reader keeps the zeros.",
    ),
    "merged-cells": (
        "{file} has merged cells ({count} in all), first at {cells}. Only the first cell of each has the value, and "
        "the others were read as empty.",
        "Unmerge them, and repeat the value in each row that it applies to.",
    ),
    "error-cells": (
        "Cell {cell} of {file} holds the error {error}. Such cells were read as that text.",
        "Correct the formula, or clear the cell.",
    ),
    "formula-not-calculated": (
        "The formula in cell {cell} of {file} was read as 0, which may be a placeholder: the workbook is marked as "
        "not yet calculated.",
        "Open the file in a spreadsheet program, recalculate it and save it.",
    ),
    "hidden-rows-read": (
        "{file} has hidden or filtered rows ({count} in all), first row {row}. The platform reads them like any other.",
        "Delete the rows that should not be sent, or leave them out with the export's filter.",
    ),
    "mixed-cell-types": (
        "In {file}, {cells}. They arrive as different types, so rules and scripts treat them differently.",
        "Give the column's cells one type in the spreadsheet.",
    ),
    "header-row-read": (
        "In {file}, {place} {problem}. The platform reads it as a record like any other.",
        "Delete the row, or leave it out with the export's filter.",
    ),
    "total-row-read": (
        'Row {row} of {file} starts with "{label}". The platform reads it as a record like any other.',
        "Delete the row, or leave it out with the export's filter.",
    ),
    "typed-data-for-text-source": (
        "The export reads {format}, so the platform delivers every value as text, but the DataFrame has numbers or "
        "booleans in {columns}. Scripts and rules may behave differently there.",
        "Bind the file itself, or read it with dtype=str and keep_default_na=False.",
    ),
    "unsafe-integer": (
        "Whole numbers beyond 2^53, such as {example}, entered as text to keep every digit. On the platform "
        "JavaScript would round them.",
        "Have the application deliver such ids as text, and treat them as text in scripts and filters.",
    ),
    "script-state-reset": (
        'The JavaScript engine was restarted, which reset the top-level variables of script "{script}".',
        "Mend the script that ran out of time or memory, then run again before you trust counters or caches.",
    ),
    "return-before-newline": (
        "The return on line {line} ends with its line, so it returns nothing and the value below it is never used.",
        "Start the value on the same line: return [",
    ),
    "mapper-returned-nothing": (
        "The statement returned nothing, so there is no output and no error.",
        "End it with return and an array. To leave a row out on purpose, return [].",
    ),
    "checkpoint-column-missing": (
        'The last row of the output has no column "{column}", so DataCheckpoint did not move.',
        "Return that column, or name another. {advice}",
    ),
    "snap-write-without-lineage": (
        "write() was not given the input document. An Ultra pipeline cannot tell which request such a write answers.",
        "Pass the input document first: output.write(doc, result).",
    ),
    "snap-plain-object": (
        "These documents hold plain JavaScript objects or arrays, which Snaps such as Copy cannot serialise.",
        "Build them from LinkedHashMap and ArrayList.",
    ),
    "snap-documents-unread": (
        "execute() ended with documents still in its input. They reach neither view.",
        "Loop while input.hasNext(), and catch exceptions inside the loop.",
    ),
}


def finding(code: str, step: str, records: int, **details: str) -> Finding:
    message, fix = (re.sub(r"\{(\w+)}", lambda name: details.get(name[1], name[0]), text) for text in CATALOGUE[code])
    return Finding(code, step, records, message, fix)
