"""The lab's static view. A notebook saves it, so it holds counts and no records."""

from celigo_nb.display.blocks import Cell, View, counted
from celigo_nb.workspace.routing.state import LabState


def count_rows(bench: LabState) -> list[tuple[str, int, int | None]]:
    """A name, its records now, and its records in the run if the run had it."""
    site, trial = bench.site, bench.trial
    return [
        *(
            (branch.name, int(trial.taken[:, at].sum()), site.taken_in_run.get(branch.key))
            for at, branch in enumerate(bench.draft.branches)
        ),
        ("(unrouted)", int(trial.unrouted.sum()), site.unrouted_in_run),
        ("(failed)", len(trial.errors), site.failed_in_run),
    ]


def lab_view(bench: LabState) -> View:
    view, draft = View(), bench.draft
    mode = "all matching branches" if draft.all_matching else "first matching branch"
    remark = f"{counted(len(bench.rows), 'record')}, {mode}, by {'script' if draft.by_script else 'conditions'}"
    view.line("Routing lab", Cell(f"{bench.flow_name} / {bench.site.name}", "strong"), Cell(remark, "quiet"))
    rows = [(name, now, "" if before is None else before) for name, now, before in count_rows(bench)]
    view.table(["branch", "records", "in the run"], rows)
    for key in bench.removed():
        if steps := bench.rewriter.leads_to(key):
            name = bench.rewriter.opening.branches[key].name
            view.notice([Cell(f'Branch "{name}" is removed', "warning")], f"It led to: {', '.join(steps)}.")
    return view
