"""A made-up account for `celigo_nb.samples`: the shop's integration, and the errors that are open in it."""

import json
from typing import Any

from celigo_nb.course.shop import erp, orders
from celigo_nb.data.responders import Response
from celigo_nb.workspace.workspace import Workspace

_INTEGRATION = f"{11:024x}"
_SCRIPT = """function preMap(options) {
  return options.data.map(order => {
    try {
      return { data: { ...order, email: order.email.toLowerCase() } }
    } catch (error) {
      return { errors: [{ code: 'bad_order', message: error.message }] }
    }
  })
}
"""
_FLOW = f"""
_integrationId: "{_INTEGRATION}"
pageGenerators: [export: {{name: Web shop}}]
pageProcessors:
  - import:
      name: ERP
      hooks: {{preMap: orders.preMap}}
      mappings: {{externalId: $.id, customer: $.customerId, email: $.email}}
"""
_NO_EMAIL = {
    "source": "pre_map_hook",
    "code": "bad_order",
    "message": "Cannot read properties of null (reading 'toLowerCase')",
}
_TIMEOUT = {"errorId": "9000", "source": "connection", "code": "ETIMEDOUT", "message": "The ERP did not answer."}


def account() -> dict[str, Any]:
    """An account with open errors, to pull from with no token and no network: its API's answers, by path.

    Example:
        ws.pull("Shop", account=samples.account())
        ws.pull_errors("Order sync", account=samples.account())
    """
    with Workspace() as workspace:
        workspace.add({"integrations": [{"_id": _INTEGRATION, "name": "Shop"}]})
        workspace.define_script("orders", _SCRIPT)
        workspace.define_flow("Order sync", _FLOW)
        documents = workspace.documents()
    answers: dict[str, Any] = {f"/v1/{family}": each for family, each in documents.items()}
    answers |= {f"/v1/{family}/{each['_id']}": each for family in documents for each in documents[family]}
    flow, step = f"/v1/flows/{documents['flows'][0]['_id']}", documents["imports"][0]["_id"]
    errors: list[dict[str, Any]] = []
    for order in json.loads(orders().to_json(orient="records", date_format="iso")):
        if error := _error_of(order):
            key = str(order["id"])
            errors.append(error | {"errorId": f"9{key}", "traceKey": key, "retryDataKey": f"k{key}"})
            answers[f"{flow}/{step}/k{key}/data"] = {"data": order}
    errors.append(_TIMEOUT)
    answers[f"{flow}/{step}/errors"] = {"errors": errors}
    answers[f"{flow}/errors"] = {"flowErrors": [{"_expOrImpId": step, "numError": len(errors)}]}
    return answers


def _error_of(order: dict[str, Any]) -> dict[str, Any] | None:
    if order["email"] is None:
        return _NO_EMAIL
    answer = erp({"externalId": order["id"], "customer": order["customerId"]})
    refusal = answer.errors[0] if isinstance(answer, Response) else None
    return {"source": "application", **refusal} if isinstance(refusal, dict) else None
