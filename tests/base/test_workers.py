import os
import signal
import subprocess
import sys

import pytest

from drivers.project import posix_only

pytestmark = posix_only

SETUP = """
import os, time
from agent_notes.base import workers
from agent_notes.base.errors import BadFile
parent = os.getpid()
"""


@pytest.mark.parametrize("failure", ["os._exit(1)", "raise BadFile('a.md', 'is bad')"])
def test_a_job_that_fails_in_a_worker_is_done_by_the_parent(empty, failure):
    script = f"""{SETUP}
def job():
    if os.getpid() != parent:
        {failure}
    return "by the parent"
print(workers.run([int, job, str], 2))
"""
    done = empty.run(sys.executable, "-c", script)
    assert (done.stdout, done.stderr) == ("[0, 'by the parent', '']\n", "")


@pytest.mark.parametrize("is_interrupt", [False, True])
def test_workers_end_silently_with_their_parent(is_interrupt):
    script = f"""{SETUP}
def job():
    os.write(1, b"started\\n")
    time.sleep(600)
try:
    workers.run([job] * 400, 2)
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"started\n"] * 2
        if is_interrupt:
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.kill()
        # The pipes close only once every worker has ended.
        assert parent.communicate(timeout=60) == (b"", b"")
