"""Where results go: the result to standard output or files, all else to standard error."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import sepset
from sepset_cli.options import INPUT, OUTPUT
from sepset_cli.summary import summary_lines
from sepset_cli.text import as_json

STANDARD_OUTPUT = "/dev/stdout"


@dataclass
class Destination:
    """The output options of a command, checked before any work is done."""

    format: str
    prints: bool  # the result goes to standard output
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
        asked = options.pop("output")
        paths = [path for path in asked if path != "-"]
        prints = not asked or "-" in asked
        outputs = [*paths, *_paths_of_type(OUTPUT, options)]
        check_paths(outputs, [*_paths_of_type(INPUT, options), *more_inputs], prints)
        report = options.pop("report", None)
        format = options.pop("format")
        files = {path: format if is_unnamed_stream(path) else format_of(path) for path in paths}
        if prints and format in ("png", "pdf") and sys.stdout.isatty():
            raise sepset.InputError(f"A terminal cannot show {format}. Use -o graph.{format}.")
        return cls(format, prints, files, report, options.pop("quiet"))

    @property
    def formats(self) -> list[str]:
        return [*self.files.values(), self.format] if self.prints else [*self.files.values()]

    def deliver(self, render: Callable[[str], bytes], report: Mapping[str, Any]) -> None:
        contents = {path: render(format) for path, format in self.files.items()}
        standard_output = render(self.format) if self.prints else b""
        if self.report:
            # It may share a stream with the result.
            contents[self.report] = contents.get(self.report, b"") + as_json(report)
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


def check_paths(outputs: Iterable[str | None], inputs: Iterable[str | None], prints: bool) -> None:
    """None stands for a file that was not asked for. `prints` adds standard output."""
    sources = [path for path in inputs if path]
    paths = [STANDARD_OUTPUT] if prints else []
    paths += [path for path in outputs if path is not None]
    for place, path in enumerate(paths):
        if path == "-":
            raise sepset.InputError("Standard output carries only the result. Name a file.")
        sepset.require_writable(path, sources, paths[:place])


def by_extension(formats: Mapping[str, str]) -> Callable[[str], str]:
    def format_of(path: str) -> str:
        suffix = Path(path).suffix.lower()
        if suffix not in formats:
            raise sepset.InputError(f"{path} gives no format. End it in {', '.join(formats)}.")
        return formats[suffix]

    return format_of


def is_unnamed_stream(path: str) -> bool:
    """Whether it is one like `/dev/stdout` or `>(gzip)`, with no extension to give a format."""
    file = Path(path)
    is_descriptor = path.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return not file.suffix and (is_descriptor or file.is_fifo() or file.is_char_device())


def emit(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
