"""The script of every child process: it ties itself to its parent, does one job and answers.

The request on standard input and the answer on standard output are in the format of `marshal`.
"""

import ctypes
import marshal
import os
import resource
import sys

_PR_SET_PDEATHSIG = 1
_SIGKILL = 9  # The `signal` module takes longer to import than all the rest.
_USUAL_STACK_BYTES = 8 << 20
_UNLIMITED_THREAD_STACK_BYTES = 2 << 20  # What glibc gives a thread under `ulimit -s unlimited`.


def _lower_limit(kind: int, value: int) -> None:
    soft, hard = resource.getrlimit(kind)
    if soft == resource.RLIM_INFINITY or value < soft:
        resource.setrlimit(kind, (value, hard))


def _confine(parent: int, reserved_bytes: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(_SIGKILL))
    if os.getppid() != parent:  # It ended before the call above.
        os._exit(1)
    _lower_limit(resource.RLIMIT_AS, reserved_bytes)
    _lower_limit(resource.RLIMIT_CORE, 0)
    # Half the stack of a thread in the parent, so that what fits here surely fits there.
    stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    if stack == resource.RLIM_INFINITY:
        stack = _UNLIMITED_THREAD_STACK_BYTES
    _lower_limit(resource.RLIMIT_STACK, min(stack, _USUAL_STACK_BYTES) // 2)


def main() -> None:
    parent, reserved_bytes, path, module, arguments = marshal.loads(sys.stdin.buffer.read())
    _confine(parent, reserved_bytes)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever the job prints must stay out of the answer.
    sys.path[:] = path
    try:
        __import__(module)
        answer = marshal.dumps(("", sys.modules[module].run(*arguments)))
    except Exception as error:
        answer = marshal.dumps((type(error).__name__, str(error)))
    answers.write(answer)
    answers.flush()
    sys.stdout.flush()
    os._exit(0)  # Tidying up would only take time.


if __name__ == "__main__":
    main()
