"""clustess-usd. It lies outside clustess.usd, so that it can say when the extra is missing."""

import argparse
import json
import signal
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from . import Budget, Context, Dicing, Error, View, __version__

_HIDING_TESTS = ("none", "frustum", "back-facing")


def _numbers(kind: type, separator: str, form: str) -> Callable[[str], tuple[Any, ...]]:
    def parse(text: str) -> tuple[Any, ...]:
        values = tuple(map(kind, text.split(separator)))
        if len(values) != len(form.split(separator)) or (kind is int and min(values) < 1):
            raise ValueError
        return values

    parse.__name__ = form
    return parse


def _positive(kind: type) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not 0 < (value := kind(text)) < 2**63:
            raise ValueError
        return value

    parse.__name__ = f"positive {kind.__name__}"
    return parse


def _hiding_tests(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(_HIDING_TESTS):
        raise argparse.ArgumentTypeError(f"{unknown.pop()} is not in {','.join(_HIDING_TESTS)}")
    return text.split(",")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "clustess-usd",
        description="Bakes a USD stage to plain displaced meshes, at the same prim paths.",
        epilog="Exits with 0, with 1 for bad input or a failure, or with 2 for bad usage.",
        allow_abbrev=False,
    )
    count, size, point = _positive(int), _positive(float), _numbers(float, ",", "X,Y,Z")
    add = parser.add_argument
    add("input", metavar="IN.usd")
    add("-o", dest="output", required=True, metavar="OUT.usd", help="or .usda, .usdc or .usdz")
    add("--time", type=float, metavar="T", help="dice for this time (default: the stage's first)")
    add("--strict", action="store_true", help="write nothing if any prim has a problem")
    add("--json", action="store_true", help="print the counts and problems as one object")
    add("--version", action="version", version=__version__)

    group = parser.add_argument_group("rates (with none, a camera sets them)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--rate", type=count, metavar="N", help="N segments on every edge")
    add("--edge-length", type=size, metavar="L", help="segments about L units long")
    add("--pixels", type=size, metavar="P", help="segments about P pixels long (default 1)")
    add = group.add_argument
    add("--nested", action="store_true", help="split large faces, and follow the displacement")
    add("--flatness", type=float, default=0, metavar="T", help="stop this close to the surface")
    add("--min-rate", type=count, default=1, metavar="N")
    add("--max-rate", type=count, default=Dicing.max_rate, metavar="N")

    add = parser.add_argument_group("camera (with none, one that frames the stage)").add_argument
    add("--camera", metavar="PATH", help="one of the stage's")
    add("--eye", type=point, metavar="X,Y,Z")
    add("--target", type=point, metavar="X,Y,Z")
    add("--fov", type=size, metavar="DEGREES", help="vertical (default 45)")
    add("--orthographic", type=size, metavar="HEIGHT")
    add("--size", type=_numbers(int, "x", "WxH"), metavar="WxH", help="default: 1920 wide")
    add("--hide", type=_hiding_tests, metavar="TESTS", help="none, or any of frustum,back-facing")
    add("--hidden-rate", type=count, default=1, metavar="N", help="for what those tests hide")

    add = parser.add_argument_group("budget (rates are scaled down to fit)").add_argument
    add("--max-triangles", type=count, default=0, metavar="N", help="default 250000000")
    add("--max-clusters", type=count, default=0, metavar="N")
    add("--max-bytes", type=count, default=0, metavar="N")

    add = parser.add_argument_group("back end").add_argument
    add("--backend", choices=("auto", "cpu", "cuda"), default="auto")
    add("--threads", type=count, default=0, metavar="N")
    add("--deterministic", action="store_true", help="the same bytes on every run")
    return parser


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    # argparse would take -1,2,3 for an option.
    words = list(arguments)
    for at in reversed(range(len(words) - 1)):
        if words[at] in ("--eye", "--target"):
            words[at : at + 2] = ["=".join(words[at : at + 2])]
    parser = _parser()
    wanted = parser.parse_args(words)
    if wanted.camera and any((wanted.eye, wanted.target, wanted.fov, wanted.orthographic)):
        parser.error("--camera does not go with --eye, --target, --fov or --orthographic")
    return wanted


class _ProgressLine:
    """Rewrites one line on a terminal. A log gets a line for each phase, and one every 10 s."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._phase, self._shown_at = "", 0.0

    def __call__(self, phase: str, done: int, total: int) -> None:
        now = time.monotonic()
        if phase != self._phase or now - self._shown_at > (0.1 if self._on_terminal else 10):
            self._phase, self._shown_at = phase, now
            self.clear()
            text = f"{phase} {done + 1} of {total}" if total > 1 else phase
            print(text, end="" if self._on_terminal else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._on_terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _dicing(wanted: argparse.Namespace, stage: Any) -> Dicing:
    from . import usd

    uses_pixels = wanted.rate is None and wanted.edge_length is None
    hide = wanted.hide or ["frustum" if uses_pixels else "none"]
    views: list[View] = []
    if wanted.camera:
        views = [usd.camera_view(stage, wanted.camera, *wanted.size or (), time=wanted.time)]
    elif uses_pixels or hide != ["none"]:
        width, height = wanted.size or (1920, 1080)
        view = usd.framing_view(
            stage,
            width,
            height,
            time=wanted.time,
            eye=wanted.eye,
            target=wanted.target,
            fov_degrees=wanted.fov or 45,
            orthographic_height=wanted.orthographic or 0,
        )
        views = [view]
    return Dicing(
        rate=wanted.rate,
        edge_length=wanted.edge_length,
        pixels=wanted.pixels,
        views=views,
        flatness=wanted.flatness,
        max_rate=wanted.max_rate,
        hidden_rate=wanted.hidden_rate,
        hide_outside_frustum="frustum" in hide,
        hide_back_facing="back-facing" in hide,
        deterministic=wanted.deterministic,
        nested=wanted.nested,
        split_poles=wanted.nested,
    )


def _run(wanted: argparse.Namespace, progress: _ProgressLine) -> None:
    from . import usd

    stage = usd.open_stage(wanted.input)
    baked = usd.bake(
        stage,
        wanted.output,
        _dicing(wanted, stage),
        budget=Budget(
            triangles=wanted.max_triangles,
            clusters=wanted.max_clusters,
            bytes=wanted.max_bytes,
            min_rate=wanted.min_rate,
        ),
        context=Context(wanted.backend, thread_count=wanted.threads),
        time=wanted.time,
        strict=wanted.strict,
        progress=progress,
    )
    progress.clear()
    scale = baked.counts.rate_scale
    warnings = [
        str(problem).replace("left out: ", "left as it is: ", 1) for problem in baked.problems
    ]
    for warning in warnings + [f"the budget scaled the rates by {scale:.3g}"] * (scale < 1):
        print(f"clustess-usd: warning: {warning}", file=sys.stderr)
    if wanted.json:
        summary = {
            "meshes": baked.meshes,
            "triangles": baked.triangles,
            "rate_scale": scale,
            "problems": [problem._asdict() for problem in baked.problems],
        }
        print(json.dumps(summary))
    else:
        print(f"{baked.triangles} triangles in {baked.meshes} meshes")


def main() -> int:
    wanted, progress = _parse(sys.argv[1:]), _ProgressLine()
    # So that these remove the draft, as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        _run(wanted, progress)
    except (Error, ImportError, MemoryError, OSError, ValueError) as cause:
        progress.clear()
        print(f"clustess-usd: {str(cause) or 'out of memory'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        progress.clear()
        return 130
    return 0
