"""A small download, with the odd shapes that real ones have."""

import json
import zipfile

HOME, FLOW, DRAFT, SOURCE, TARGET, SCRIPT, CONNECTION, HELPER = (f"{number:024x}" for number in range(161, 169))
CODE = "function preMap(o) {\r\n  \r\n  return o.data.map(r => ({data: {...r, tax: o.settings.integration.tax}}))\r\n}"
SECRETS = ("cookie-from-a-mock", "customer-from-a-sample", "header-credential", "flow-credential")


def documents():
    source = {
        "_id": SOURCE,
        "name": "Get orders / all",
        "adaptorType": "HTTPExport",
        "_connectionId": CONNECTION,
        "pageSizes": [1, 2.0, None],
        "transform": {"type": "expression", "expression": {"version": "1", "rules": [[]]}, "rules": [[]]},
        "mockOutput": {"page_of_records": [{"record": {"id": 1, "note": SECRETS[0]}}]},
        "sampleData": SECRETS[1],
    }
    target = {
        "_id": TARGET,
        "name": "ERP: <b>Köln</b>",
        "hooks": {"preMap": {"_scriptId": SCRIPT, "function": "preMap"}, "postMap": {"function": "unwired"}},
        "http": {"_asyncHelperId": HELPER, "headers": [{"name": "X-Api-Key", "value": SECRETS[2]}]},
        "sampleResponseData": {"who": SECRETS[1]},
    }
    flow = {
        "_id": FLOW,
        "name": "Order sync",
        "disabled": False,
        "lastModified": "2025-03-01T10:00:00.000Z",
        "settings": {"password": SECRETS[3]},
        "pageGenerators": [{"_exportId": SOURCE, "skipRetries": False}],
        "pageProcessors": [{"type": "import", "_importId": TARGET, "responseMapping": {"fields": [], "lists": []}}],
        "routers": [],
    }
    return {
        "integrations": [{"_id": HOME, "name": "Shop", "settings": {"tax": 19}}],
        "flows": [flow, {"_id": DRAFT, "name": "Draft", "pageGenerators": [{"setupInProgress": True}]}],
        "exports": [source],
        "imports": [target],
        "scripts": [{"_id": SCRIPT, "name": "orders", "content": CODE}],
        "connections": [{"_id": CONNECTION, "name": "Web shop"}],
        "asynchelpers": [{"_id": HELPER, "name": "Poll"}],
    }


def files(held=None):
    held = held or documents()
    texts = {"integration.json": json.dumps(held.pop("integrations")[0])}
    for family, members in held.items():
        for each in members:
            if family == "scripts":
                texts[f"scripts/x-{each['_id']}.js"] = each.pop("content")
            texts[f"{family}/x-{each['_id']}.json"] = json.dumps(each)
    return texts


def zipped(path, texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    return path


def unzipped(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def held_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def by_id(held):
    return {(family, each["_id"]): each for family, members in held.items() for each in members}


def edit_by_hand(path, old, new):
    """Replaces text in the documents of a folder or a zip, as an editor or an archive tool would."""
    if path.is_dir():
        for name, content in held_in(path).items():
            if not name.parts[0].startswith("."):
                (path / name).write_bytes(content.replace(old.encode(), new.encode()))
        return
    with zipfile.ZipFile(path) as archive:
        comment, members = archive.comment, [(each, archive.read(each)) for each in archive.infolist()]
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = comment
        for member, content in members:
            archive.writestr(member, content.replace(old.encode(), new.encode()))
