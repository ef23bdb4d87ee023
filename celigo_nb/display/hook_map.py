"""What `%celigo_hooks` shows: where each hook sits, which to choose, and its contract."""

from celigo_nb.display.blocks import Cell, Row, View
from celigo_nb.flows.hook_points import HOOK_POINTS, LANES, HookPoint, hook_point, option_meanings


def _lane_item(name: str, chosen: HookPoint | None) -> Row:
    if not (point := HOOK_POINTS.get(name)):
        return [Cell(name, "quiet")]
    return [Cell(name, "strong" if chosen in (None, point) else "plain"), Cell(f"each {point.called_for}", "quiet")]


def hook_map(name: str | None = None) -> View:
    view, chosen = View(), None if name is None else hook_point(name)
    view.heading("Where the hooks sit", "a record goes through each step from left to right")
    for lane, names in LANES.items():
        with_arrows = [each for name in names for each in ("→", name)][1:]
        view.lane(lane, [_lane_item(each, chosen) for each in with_arrows])
    view.lane("No flow", [_lane_item(name, chosen) for name, point in HOOK_POINTS.items() if not point.in_flow])
    if chosen:
        _add_one(view, chosen)
    else:
        _add_all(view)
    return view


def _add_all(view: View) -> None:
    points = HOOK_POINTS.values()
    view.heading("Which hook?")
    view.table(["I want to…", "so use"], [[wish, Cell(each.name, "strong")] for each in points for wish in each.wishes])
    view.heading("What each gets and returns", "%celigo_hooks HOOK explains every option")
    rows: list[Row] = [
        [Cell(each.name, "strong"), ", ".join(each.own_options), each.returns, each.throw_fails] for each in points
    ]
    view.table(["Hook", "options has", "Return", "A throw fails"], rows)


def _add_one(view: View, point: HookPoint) -> None:
    view.heading(point.name, f"%celigo_stub {point.name} writes a working function")
    view.line(point.purpose)
    view.line(Cell("Use it to", "strong"), f"{'; '.join(point.wishes)}.")
    view.line(Cell("Return", "strong"), f"{point.returns}.")
    view.line(Cell("A throw fails", "strong"), f"{point.throw_fails}.")
    view.table(
        ["options has", ""], [[Cell(option, "strong"), meaning] for option, meaning in option_meanings(point).items()]
    )
