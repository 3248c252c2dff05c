"""Keeping Ctrl-C and its like out of steps that must not be left half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def signals_deferred() -> Iterator[None]:
    """A handler may raise its exception anywhere. Within this block, it waits for the end."""
    received: list[int] = []
    in_main_thread = threading.current_thread() is threading.main_thread()  # where handlers run
    try:
        with ExitStack() as restore:
            for number in STOPPING:
                handler = signal.getsignal(number)
                if in_main_thread and callable(handler):
                    restore.callback(signal.signal, number, handler)
                    signal.signal(number, lambda sent, _: received.append(sent))
            yield
    finally:
        for sent in received:
            signal.raise_signal(sent)
