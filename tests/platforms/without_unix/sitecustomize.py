"""With this folder on PYTHONPATH, every Python process lacks what Windows lacks."""

import os
import signal

if __name__ == "sitecustomize":  # And not as pytest collects it.
    for name in ("fork", "register_at_fork", "sched_getaffinity", "sched_setaffinity", "setsid"):
        delattr(os, name)
    for name in ("setitimer", "getitimer", "alarm", "pthread_sigmask", "SIGPROF", "SIGALRM"):
        delattr(signal, name)
