"""What changed at a stage, as a static view. The explorer shows the same sentence and rows."""

from celigo_nb.display.blocks import Cell, Tone, View, clipped, counted
from celigo_nb.trace.stage_changes import StageChanges

MAX_FIELDS = 200

_MAX_CHARACTERS = 80
_TONES: dict[str, Tone] = {"added": "good", "removed": "error", "retyped": "warning", "changed": "plain"}


def changes_sentence(changes: StageChanges) -> str:
    if not changes.applies:
        return "What comes out of this stage is not the record that went in, so there are no fields to compare."
    said = f"{changes.altered:,} of {counted(changes.compared, 'record')} changed."
    return said + f" {changes.unpaired:,} more came out, with none to compare with." * bool(changes.unpaired)


def types_text(before: str | None, after: str | None) -> str:
    return " → ".join(dict.fromkeys(filter(None, [before, after])))


def changes_view(changes: StageChanges, title: str, withheld: str | None) -> View:
    view, rows = View(), [row for row, _ in changes.rows()]
    view.line(Cell(f"What changed at {title}:", "strong"), changes_sentence(changes))
    if rows and withheld:
        view.note(withheld)
    elif rows:
        cells = [
            [
                Cell(clipped(row.field, _MAX_CHARACTERS), "code"),
                Cell(row.change, _TONES[row.change]),
                Cell(row.records),
                Cell(types_text(row.before, row.after)),
                Cell(clipped(row.trace_key or "", _MAX_CHARACTERS), "quiet"),
            ]
            for row in rows[:MAX_FIELDS]
        ]
        view.table(["Field", "Change", "Records", "Type", "First in"], cells)
        if len(rows) > MAX_FIELDS:
            view.note(f"Showing {MAX_FIELDS} of {len(rows):,} rows.")
    return view
