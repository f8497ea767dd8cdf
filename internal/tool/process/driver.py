"""Runs the code of python_eval. evalRequest in eval.go describes the protocol."""

import sys

# A file in the project must not stand in for a module that this driver needs.
search_path, sys.path = sys.path, [folder for folder in sys.path if folder]
import ast
import inspect
import json
import linecache
import os
import signal
import traceback
import types
from typing import Any, Optional

sys.path = search_path
sys.dont_write_bytecode = True
loop: Any = None


def run(tree: Any, name: str, mode: str, scope: dict) -> Any:
    global loop
    compiled = compile(tree, name, mode, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    value = eval(compiled, scope)
    if not compiled.co_flags & inspect.CO_COROUTINE:
        return value
    import asyncio

    loop = loop or asyncio.new_event_loop()
    task = loop.create_task(value)
    try:
        return loop.run_until_complete(task)
    finally:
        task.cancel()  # interrupted code must not go on during a later call


def evaluate(code: str, name: str, scope: dict) -> None:
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)
    tree = ast.parse(code, name)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    run(tree, name, "exec", scope)
    value = run(ast.Expression(last.value), name, "eval", scope) if last else None
    if value is not None:
        scope["_"] = value
        print(repr(value))


def report(error: BaseException) -> None:
    frames: Optional[types.TracebackType] = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith("<call "):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def serve() -> None:
    # The code gets no input, and may close or replace its output.
    requests, marks = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    main = types.ModuleType("__main__")
    driver, sys.modules["__main__"] = sys.modules["__main__"], main  # held, so that its globals live on
    own_pid = os.getpid()
    for count, line in enumerate(requests, 1):
        request, status = json.loads(line), 0
        try:
            try:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                evaluate(request["code"].lstrip("\ufeff"), f"<call {count}>", main.__dict__)
            finally:
                signal.signal(signal.SIGINT, lambda *_: None)
        except SystemExit:
            raise
        except BaseException as error:
            status = 1
            report(error)
        if os.getpid() != own_pid:
            os._exit(status)  # a child that the code forked must not answer, or take later requests
        os.write(marks, f"\n{request['mark']} {status}\n".encode())
    del driver


serve()
