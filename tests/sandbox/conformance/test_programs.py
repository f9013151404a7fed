"""What ordinary test suites and checkers do must keep working."""

import shutil

import pytest

from vouchgraph.sandbox.protocol import Limits


def test_the_standard_library(python):
    done = python("""
        import asyncio, mimetypes, multiprocessing, shutil, signal, sqlite3, subprocess, tempfile, threading
        with tempfile.TemporaryDirectory() as folder:
            with open(f"{folder}/script", "w") as file:
                file.write("#!/bin/sh\\necho ran > /dev/stdout")
            os.chmod(file.name, 0o755)
            shutil.copytree(folder, "copy")
            shutil.copy("copy/script", "again")
            shutil.move(file.name, "moved")
        assert os.stat("moved").st_mtime_ns == os.stat("copy/script").st_mtime_ns
        assert subprocess.check_output("./again") == b"ran\\n"
        for end in (os.kill, os.killpg):
            child = subprocess.Popen(["sleep", "60"], start_new_session=True)
            end(child.pid, signal.SIGTERM)
            assert child.wait() == -signal.SIGTERM
        signal.signal(signal.SIGUSR1, lambda *_: print("signalled"))
        signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
        assert asyncio.run(asyncio.to_thread(sum, [1, 2])) == 3
        assert mimetypes.guess_type("a.html")[0] == "text/html"
        sqlite3.connect("data.db").execute("create table t (a)")
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.get_context("fork").Process(target=theirs.send, args=["sent"]).start()
        assert ours.recv() == "sent"
    """)
    assert (done.exit_code, done.stdout, done.stderr) == (0, "signalled\n", "")


def test_servers_and_pools_work_where_there_are_namespaces(sandbox, python):
    done = python("""
        import multiprocessing, socket
        def serve():
            server = socket.create_server(("127.0.0.1", 0))
            socket.create_connection(("localhost", server.getsockname()[1]))
        def pool():
            with multiprocessing.get_context("fork").Pool(1) as workers:
                assert workers.map(abs, [-1]) == [1]
        print(attempt(serve), attempt(pool))
    """)
    assert done.stdout == ("done done\n" if sandbox.name in ("bubblewrap", "e2b") else "refused refused\n")


def test_git_and_tar(shell):
    done = shell("""set -e
        git init -q . && echo a > a && chmod +x a && git add a
        git -c user.name=a -c user.email=a@example.com commit -qm first
        tar cf a.tar a && rm a && tar xf a.tar && cp -p a b && sed -i s/a/b/ b && test -x b
        git status --short a
    """)
    assert (done.exit_code, done.stdout, done.stderr) == (0, "", "")


def test_numpy_threads_fit_the_memory_limit(python):
    script = "import numpy; a = numpy.ones((300, 300)); print((a @ a)[0, 0])"
    assert python(script, limits=Limits(memory_mb=512)).stdout == "300.0\n"


@pytest.mark.skipif(not shutil.which("node", path="/usr/local/bin:/usr/bin"), reason="node is not installed")
def test_node_fits_the_memory_limit(shell):
    script = "console.log(process.memoryUsage().rss > 0, String(child_process.execSync('echo a')).trim())"
    assert shell('node -e "$1"', script, limits=Limits(memory_mb=1024)).stdout == "true a\n"
