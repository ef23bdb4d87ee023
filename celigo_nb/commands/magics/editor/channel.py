"""The comm on which JupyterLab asks what is wrong with a cell."""

from typing import Any

from IPython.core.interactiveshell import InteractiveShell

TARGET = "celigo_nb.mistakes"


def listen(shell: InteractiveShell) -> None:
    """Makes a comm that is announced to nobody: JupyterLab looks it up, and other front ends never hear of it."""
    if getattr(shell, "kernel", None) is None:
        return
    import comm

    manager = comm.get_comm_manager()
    if any(each.target_name == TARGET for each in manager.comms.values()):
        return
    channel = comm.create_comm(target_name=TARGET, primary=False)

    def answer(message: dict[str, Any]) -> None:
        from celigo_nb.commands.magics.editor.mistakes import mistakes_in

        found = mistakes_in(message["content"]["data"]["source"])
        channel.send({"mistakes": [each._asdict() for each in found]})

    channel.on_msg(answer)
    manager.register_comm(channel)
