"""The cell and line magics: a few lines each over the Python API."""

from IPython.core.interactiveshell import InteractiveShell

from celigo_nb.commands.magics.cell_input import keep_cells_verbatim
from celigo_nb.commands.magics.commands import CeligoMagics
from celigo_nb.commands.magics.completion import install_completion
from celigo_nb.commands.magics.dialects import DialectMagics
from celigo_nb.commands.magics.downloads import DownloadMagics
from celigo_nb.commands.magics.learning import LearningMagics
from celigo_nb.commands.magics.review import ReviewMagics


def register(shell: InteractiveShell) -> None:
    shell.register_magics(CeligoMagics, DownloadMagics, ReviewMagics, DialectMagics, LearningMagics)
    install_completion(shell)
    keep_cells_verbatim(shell)
