"""The entry point: the window with no arguments or just a bundle, else the command line."""

import multiprocessing
import sys


def main() -> None:
    # In a frozen app a child process starts here too, and must be sent off before Qt is imported.
    multiprocessing.freeze_support()
    if sys.argv[1:] == ["--model-worker"]:
        from studio.engines.worker.serve import main as serve_model

        serve_model()
    if sys.argv[1:] == ["--plugin-host"]:
        from studio.scoring.plugin_host import main as host_plugins

        host_plugins()
    if sys.argv[1:2] == ["--rescore-share"]:
        from studio.running.parallel_rescoring import main as rescore_share

        return rescore_share(sys.argv[2])
    if sys.argv[1:2] == ["--write-pdf"]:
        from studio.sharing.report.pdf.pages import main as write_pdf

        return write_pdf(sys.argv[2])
    # This is how a double click on a bundle arrives.
    bundle = len(sys.argv) == 2 and sys.argv[1].lower().endswith(".holdfast")
    if len(sys.argv) > 1 and not bundle:
        from studio.cli.app import main as run_command

        sys.exit(run_command(sys.argv[1:]))

    from studio.gui.app import main as open_window

    sys.exit(open_window(sys.argv[1] if bundle else None))
