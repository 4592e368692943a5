"""The time limit of one proof, whose turn it is, and what the user is told meanwhile."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from circuitnn.model.deadline import Deadline, OutOfTime
from circuitnn.model.progress import Progress

_REPORT_SECONDS = 0.1
# How long a job gets to notice the end by itself, before its caller stops waiting.
_GRACE_SECONDS = 0.5


class TurnTimer(Deadline):
    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self._turn_end = seconds
        self._activity = "proving"
        self._finished: float | None = None

    def begin_turn(self, activity: str, seconds: float) -> None:
        self._activity, self._finished = activity, None
        self._turn_end = self.elapsed + seconds

    def running(self, finished: float | None = None) -> bool:
        """Whether the turn still lasts. Long loops ask often, giving the part that is done if they can.

        Raises OutOfTime once the whole proof has to stop.
        """
        self.check()
        if finished is not None:
            self._finished = finished
        return self.elapsed < self._turn_end

    def supervise(self, job: Callable[[], None], progress: Progress) -> None:
        """Run a job on a thread of its own, while this one reports progress and receives Ctrl-C.

        On the main thread PySAT would take over SIGINT, and jump out of a solver in mid-search.
        """
        pool = ThreadPoolExecutor(1, "circuitnn-prover")
        future = pool.submit(self.enforced()(job))
        pool.shutdown(wait=False)
        try:
            while self.remaining > 0 and not wait([future], _REPORT_SECONDS).done:
                progress(self._activity, self._finished)
        finally:
            self.expire()
            wait([future], _GRACE_SECONDS)
        if not future.done():
            raise OutOfTime
        future.result()
