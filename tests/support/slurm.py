"""A real slurmctld and two slurmd on loopback. Each node has one core and a GPU that exists only as a label."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

NODES = ("n1", "n2")

_CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ReturnToService=2
KillWait=10
MessageTimeout=60
GresTypes=gpu
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/ctld.pid
SlurmctldLogFile={folder}/ctld.log
SlurmdSpoolDir={folder}/%n
SlurmdPidFile={folder}/%n.pid
SlurmdLogFile={folder}/%n.log
NodeName=DEFAULT CPUs=1 RealMemory=8000
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} Gres=gpu:p100:1
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} Gres=gpu:1 Features=avx2
PartitionName=cpu Nodes=n1,n2 Default=YES
PartitionName=pascal Nodes=n1
PartitionName=unlabelled Nodes=n2
"""


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")


def _free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@contextmanager
def running_slurm(folder, *, pinned=False, more=""):
    """Yields the variables that point Slurm's commands at it. With `pinned`, each node has a core to itself."""
    for name in ("state", *NODES):
        (folder / name).mkdir()
    host = socket.gethostname().partition(".")[0]
    text = _CONFIGURATION.format(host=host, user=getpass.getuser(), folder=folder, ports=_free_ports(3))
    (folder / "slurm.conf").write_text(text + more)
    (folder / "gres.conf").write_text(
        "NodeName=n1 Name=gpu Type=p100 File=/dev/null\nNodeName=n2 Name=gpu File=/dev/null\n"
    )
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    options = {"env": os.environ | variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    daemons = [subprocess.Popen([program("slurmctld"), "-D"], **options)]
    for index, node in enumerate(NODES):
        held = ["taskset", "-c", str(sorted(os.sched_getaffinity(0))[index])] if pinned else []
        daemons.append(subprocess.Popen([*held, program("slurmd"), "-D", "-N", node], **options))

    def ask(*argv):
        return subprocess.run(argv, env=options["env"], capture_output=True, text=True).stdout

    try:
        deadline = time.monotonic() + 120
        while ask("sinfo", "-h", "-N", "-p", "cpu", "-o", "%t").split() != ["idle"] * len(NODES):
            is_starting = time.monotonic() < deadline and all(daemon.poll() is None for daemon in daemons)
            assert is_starting, [log.read_text() for log in folder.glob("*.log")]
            time.sleep(0.2)
        yield variables
    finally:
        ask("scancel", "--me")
        for daemon in daemons:
            daemon.terminate()
        for daemon in daemons:
            daemon.wait()
