"""The `tlearn` command, with the flags of the original's Unix and X editions."""

import getopt
import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kheplab.console import reporting_errors, warn
from kheplab.errors import InputError, Interrupted
from kheplab.i18n import _

if TYPE_CHECKING:
    from kheplab.lab.tlearn_run import TlearnOptions

SWITCHES, WITH_VALUES = "RXtVPvpihLIT", "fsrmlSUEMCHBOnZD"
NUMBER = r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
type Flags = dict[str, str]


def usage() -> str:
    return _(
        """usage: tlearn -f ROOT -s SWEEPS [flags]

  -f ROOT  the project: ROOT.cf, ROOT.data and ROOT.teach
  -s N     sweeps to run, in testing too
  -l FILE  start from these weights
  -S N     seed (default: the clock)
  -r X     learning rate (0.1)
  -m X     momentum (0)
  -R       random order, with replacement
  -U N     update the weights every N sweeps (1)
  -H N     0: squared error; 1: cross-entropy; 2: cross-entropy in the log too
  -B X     offset of the outputs' first biases; -O X is the same
  -E N     log the error in ROOT.err every N sweeps
  -M X     stop when the logged error is below X
  -C N     save the weights every N sweeps
  -V, -P   list the outputs, or the selected nodes, and do not learn
  -v, -p   the same lists while learning
  -X       reset the activity at the positions in ROOT.reset
  -t       teacher forcing
  -L       real-time recurrent learning
  -Z K     backpropagation through time, with K copies
  -n N     ticks for each pattern (1)
  -I, -T   no inputs, or no targets, after the first tick
  -i       do not add this command to ROOT.cmd

For windows and live graphics, see kheplab ui and kheplab inspect."""
    )


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or "--help" in arguments:
        arguments = ["-h"]
    try:
        with reporting_errors():
            flags = _flags(arguments)
            if "h" in flags:
                print(usage())
                sys.exit(2)
            _run(flags, arguments)
            sys.stdout.flush()
    except KeyboardInterrupt as stop:
        if isinstance(stop, Interrupted) and stop.partial:
            warn(_("Stopped. What was learned is in {path}.", path=stop.partial))
        sys.exit(130)
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _flags(arguments: list[str]) -> Flags:
    """Each flag's value. -B is the bias offset if a number follows it, and else batch mode."""
    words, flags = [], {}
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        with_b = re.fullmatch(rf"-[{SWITCHES}]*B(.*)", word)
        if with_b and not re.fullmatch(NUMBER, with_b[1] or following):
            flags["batch"] = ""
            words += [] if word == "-B" else [word.replace("B", "", 1)]
        else:
            words.append(word)
    try:
        pairs, rest = getopt.gnu_getopt(words, SWITCHES + ":".join(WITH_VALUES) + ":")
    except getopt.GetoptError as problem:
        if problem.opt in [*WITH_VALUES]:
            raise InputError(_("-{flag} needs a value.", flag=problem.opt)) from None
        raise InputError(_("There is no flag -{flag}; see tlearn -h.", flag=problem.opt)) from None
    flags |= {flag.removeprefix("-"): value for flag, value in pairs}
    if rest and "f" not in flags:
        flags["f"] = rest.pop()
    if rest:
        message = _("{word} belongs to no flag. Put quotes round a path with spaces.", word=rest[0])
        raise InputError(message)
    return flags


def _run(flags: Flags, arguments: list[str]) -> None:
    from kheplab.formats.tlearn.project import Project
    from kheplab.lab.tlearn_run import run_tlearn

    windows = _(
        "tlearn has no windows or prompt. See kheplab ui, and kheplab inspect for pictures."
    )
    if "D" in flags or ("s" not in flags and flags.keys() <= {"f", "I"}):
        raise InputError(windows + " " + _("To run without them, give -f ROOT and -s SWEEPS."))
    if missing := {"f", "s"} - flags.keys():
        raise InputError(_("-{flag} is required; see tlearn -h.", flag=min(missing)))
    needs_targets = bool(flags.keys() & {"E", "t"} or not flags.keys() & {"V", "P"})
    project = Project.read(
        flags["f"], resets="X" in flags, random="R" in flags, needs_targets=needs_targets
    )
    unix = not flags.keys() & {"Z", "O", "batch"} if project.stamped is None else project.stamped
    if "I" in flags and not unix and "n" not in flags:
        raise InputError(windows + " " + _("To run without them, leave out -I."))
    options = _options(flags, unix)
    if "i" not in flags:
        with suppress(OSError), open(f"{project.root}.cmd", "ab") as history:  # noqa: PTH123
            history.write(os.fsencode(shlex.join(["tlearn", *arguments]) + "\n"))
    run_tlearn(project, options, sys.stdout.write)


def _options(flags: Flags, unix: bool) -> TlearnOptions:
    from kheplab.checks import number, whole_number
    from kheplab.formats.files import decimal
    from kheplab.lab.tlearn_run import TlearnOptions

    def value(flag: str, default: Any, check: Callable[..., Any], *bounds: float) -> Any:
        name = f"-{flag}"
        return check(name, decimal(name, flags[flag]), *bounds) if flag in flags else default

    entropy, copies = value("H", 0, whole_number, 0, 2), value("Z", 1, whole_number, 0) or 1
    log_every, stop_below = value("E", 0, whole_number, 0), value("M", 0, number, 0)
    if stop_below and (entropy or not log_every):
        warn(_("Note: {message}", message=_("-M is ignored without -E, and with -H.")))
    if "L" in flags and copies > 1:
        raise InputError(_("-L and -Z are two ways to learn; choose one."))
    settings = {
        "rate": value("r", 0.1, number, 0),
        "momentum": value("m", 0, number, 0, 1),
        "order": "random" if "R" in flags else "sequential",
        "update_every": value("U", 1, whole_number, 0) or 1,
        "loss": "cross-entropy" if entropy and "L" not in flags else "squared",
        "measure": "cross-entropy" if entropy == 2 else "squared",
        "rule": "rtrl" if "L" in flags else "bptt" if copies > 1 else "backprop",
        "copies": copies,
        "ticks": value("n", 1, whole_number, 1),
        "blank_inputs": "I" in flags,
        "blank_targets": "T" in flags,
        "teacher_forcing": "t" in flags,
        "log_every": log_every or None,
        "stop_below": stop_below if log_every and not entropy else 0,
    }
    return TlearnOptions(
        sweeps=value("s", 0, whole_number, 0),
        settings=settings,
        unix=unix,
        weights=flags.get("l"),
        seed=value("S", None, whole_number, -(2**31), 2**32 - 1),
        bias_offset=value("B", value("O", 0, number), number),
        checkpoint_every=value("C", 0, whole_number, 0),
        learn=not flags.keys() & {"V", "P"},
        verify=bool(flags.keys() & {"V", "v"}),
        probe=bool(flags.keys() & {"P", "p"}),
    )
