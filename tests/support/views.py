"""A static view with every kind of block."""

from celigo_nb.display.blocks import Cell, View


def every_block():
    view = View()
    view.heading("Heading", "remark")
    view.line(Cell("good", "good"), Cell("warning", "warning"), Cell("error", "error"), "<b>plain</b>")
    view.notice([Cell("Notice", "warning")], "Its line.")
    view.lane("Lane", [["word"], [Cell("box", "strong"), Cell("caption", "quiet")]])
    view.code("some code", wraps=True)
    view.difference("@@ -1 +1 @@\n-old\n+new")
    view.folded("To paste", "more code", opened=False)
    view.timeline_row(0, ["Child"])
    view.timeline_row(1, ["stage"], ["outcome"], ["first detail"], ["second detail"])
    view.table(["Name", "Count"], [["row", 1200]])
    view.listing([[1, Cell("let total = 0", "code"), "total = 0"]])
    return view
