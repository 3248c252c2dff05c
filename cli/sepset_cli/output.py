"""Where results go: the result to standard output or files, all else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

import sepset
from sepset_cli.options import INPUT, OUTPUT, given
from sepset_cli.summary import summary_lines

R = TypeVar("R")
Answer = TypeVar("Answer", bound=Mapping[str, Any])


@dataclass
class Destination:
    """The output options of a command, checked before any work is done."""

    format: str
    files: dict[str, str]  # each path with its format
    report: str | None
    quiet: bool

    @classmethod
    def take(
        cls,
        options: dict[str, Any],
        format_of: Callable[[str], str] = sepset.format_of,
        more_inputs: Iterable[str | None] = (),
    ) -> "Destination":
        """Remove the output options from `options`."""
        paths = [path for path in options.pop("output") if path != "-"]
        outputs = [*paths, *_paths_of_type(OUTPUT, options)]
        check_paths(outputs, [*_paths_of_type(INPUT, options), *more_inputs])
        report = options.pop("report", None)
        files = {path: format_of(path) for path in paths}
        format = options.pop("format")
        if not files and format in ("png", "pdf") and sys.stdout.isatty():
            raise sepset.InputError(f"A terminal cannot show {format}. Use -o graph.{format}.")
        return cls(format, files, report, options.pop("quiet"))

    @property
    def formats(self) -> list[str]:
        return list(self.files.values()) or [self.format]

    def deliver(self, render: Callable[[str], bytes], report: Mapping[str, Any]) -> None:
        contents = {path: render(format) for path, format in self.files.items()}
        standard_output = b"" if self.files else render(self.format)
        if self.report:
            contents[self.report] = as_json(report)
        sepset.write_files(contents)
        emit(standard_output)
        for warning in report.get("warnings", ()):
            click.echo(f"{click.style('Warning:', fg='yellow')} {warning}", err=True)

    def summarise(self, result: sepset.Result) -> None:
        if not self.quiet:
            click.echo("\n".join(summary_lines(result)), err=True)
        for explanation in result.report.get("explanations", ()):
            click.echo("\n  ".join([explanation["heading"], *explanation["reasons"]]), err=True)


def _paths_of_type(path_type: click.Path, options: dict[str, Any]) -> list[str | None]:
    parameters = click.get_current_context().command.params
    return [options.get(str(p.name)) for p in parameters if p.type is path_type]


def check_paths(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """None stands for a file that was not asked for."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path == "-":
            raise sepset.InputError("Standard output carries only the result. Name a file.")
        sepset.require_writable(path)
        if Path(path).resolve() in taken and not Path(path).is_char_device():
            raise sepset.InputError(f"{path} is also an input or another output. Pick a new name.")
        taken.add(Path(path).resolve())


def by_extension(formats: Mapping[str, str]) -> Callable[[str], str]:
    def format_of(path: str) -> str:
        suffix = Path(path).suffix.lower()
        if suffix not in formats:
            raise sepset.InputError(f"{path} gives no format. End it in {', '.join(formats)}.")
        return formats[suffix]

    return format_of


def as_json(document: Mapping[str, Any]) -> bytes:
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()


def as_text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def p_value(p: float, digits: int) -> str:
    """With its sign of comparison: a p that underflows is not 0."""
    return f"= {p:.{digits}g}" if p else "< 1e-300"


def emit(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise sepset.InputError(f"Cannot write the output: {error.strerror}. Use -o.") from None


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Callable[[str, int, int], None] | None]:
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("reading", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total + 1
        )


def run(command: Callable[..., R], options: dict[str, Any], quiet: bool) -> R:
    with progress_bar(quiet) as progress:
        return command(**given(options), progress=progress)


def exit_if_partial(result: sepset.Result) -> None:
    if result.partial:
        click.echo("Stopped by --time-limit: the result is partial.", err=True)
        sys.exit(3)


def run_learner(learner: Callable[..., sepset.Result], options: dict[str, Any]) -> None:
    destination = Destination.take(options)
    if "bif" in destination.formats:
        if "dag" not in options:
            raise sepset.InputError("BIF is for Bayesian networks. Save this graph as .json.")
        options["fit"] = True  # so that a table which cannot be fitted is refused at once
    result = run(learner, options, destination.quiet)
    destination.deliver(result.render, result.report)
    destination.summarise(result)
    exit_if_partial(result)


def run_query(
    query: Callable[..., Answer],
    lines_of: Callable[[Answer], Iterable[str]],
    options: dict[str, Any],
    more_inputs: Iterable[str | None] = (),
) -> None:
    """Run a command whose answer is a small record, shown as text or as JSON."""
    format_of = by_extension({".txt": "text", ".json": "json"})
    destination = Destination.take(options, format_of, more_inputs)
    answer = query(**given(options))
    text = as_text(lines_of(answer))
    destination.deliver(lambda format: as_json(answer) if format == "json" else text, answer)
