"""The comm on which JupyterLab asks what is wrong with a cell."""

from typing import Any

from IPython.core.interactiveshell import InteractiveShell

TARGET = "celigo_nb.mistakes"


def listen(shell: InteractiveShell) -> None:
    """Makes a comm that is announced to nobody: JupyterLab looks it up, and other front ends never hear of it."""
    if getattr(shell, "kernel", None) is None:
        return
    manager, create_comm = _comms(shell)
    if any(each.target_name == TARGET for each in manager.comms.values()):
        return
    channel = create_comm(target_name=TARGET, primary=False)

    def answer(message: dict[str, Any]) -> None:
        from celigo_nb.commands.magics.editor.mistakes import mistakes_in

        found = mistakes_in(message["content"]["data"]["source"])
        channel.send({"mistakes": [each._asdict() for each in found]})

    channel.on_msg(answer)
    manager.register_comm(channel)


def _comms(shell: Any) -> tuple[Any, Any]:
    """The kernel's comm manager, and what makes a comm. Colab's ipykernel is older than the `comm` package."""
    import ipykernel.comm

    if ipykernel.version_info[:2] < (6, 19):  # type: ignore[attr-defined]
        return shell.kernel.comm_manager, ipykernel.comm.Comm
    import comm

    return comm.get_comm_manager(), comm.create_comm
