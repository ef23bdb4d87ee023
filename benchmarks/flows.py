"""The benchmark's two flows. floor.mjs does the same work in bare Node."""

import json
from pathlib import Path

from celigo_nb import Workspace

HERE = Path(__file__).parent
SCRIPT = (HERE / "hooks.mjs").read_text(encoding="utf-8")

_HOOKS = """
pageGenerators:
  - export:
      name: shop
      transform: orders.transform
      filter: status != "test"
      hooks: {preSavePage: orders.preSavePage}
routers:
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Web
        inputFilter: channel == "web"
        pageProcessors:
          - import:
              name: erp
              hooks: {preMap: orders.preMap, postMap: orders.postMap, postSubmit: orders.postSubmit}
              mappings:
                order: $.id
                customer: $.customerId
                email: $.email
                date: $.placedAt
                city: $.shipTo.city
                zip: $.shipTo.zip
                country: $.shipTo.country
                items: {extract: $.items, dataType: number}
                cents: {extract: $.cents, dataType: number}
            responseMapping: {salesOrder: id}
            hooks: {postResponseMap: orders.postResponseMap}
      - name: Other
        pageProcessors:
          - import: {name: warehouse}
"""

WITH_LOOKUP = _HOOKS.replace(
    "          - import:\n",
    "          - {lookup: {name: crm}, responseMapping: {tier: data.0.tier}}\n          - import:\n",
)


def workspace(hooks: str = _HOOKS) -> Workspace:
    """With the flows `hooks` and `templates`, each of which has an import named `erp`."""
    ws = Workspace()
    ws.define_script("orders", SCRIPT)
    ws.define_flow("hooks", hooks)
    erp = {"name": "erp", "mappings": json.loads((HERE / "templates.json").read_bytes())}
    flow = {"pageGenerators": [{"export": {"name": "shop"}}], "pageProcessors": [{"import": erp}]}
    ws.define_flow("templates", json.dumps(flow))
    return ws
