"""A real Slurm cluster and a real sshd on loopback, for as long as a test needs them."""

import getpass
import os
import socket
import subprocess
import time
from pathlib import Path

# Each stands for one host, whose name the program that is run there finds in $SLURMD_NODENAME or $BOARD.
UP = ["good1", "good2", "hangs", "junk", "lies"]
DOWN = "down"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


class Servers:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def start(self, *command):
        with open(self.folder / "servers.log", "a") as log:
            self.processes.append(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log))

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, (self.folder / "servers.log").read_text()
            time.sleep(0.1)

    def stop(self):
        for process in reversed(self.processes):
            process.kill()
            process.wait()


def start_slurm(servers):
    """Two device files play each node's GPUs, and the nodes are not in the default partition.

    As on a real cluster, a task is bound to the CPUs that it asked for, and gets little memory unless it asks for more.
    """
    here, user = servers.folder, getpass.getuser()
    controller_port, *ports = free_ports(len(UP) + 2)
    lines = [
        f"ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort={controller_port}",
        f"SlurmUser={user}\nSlurmdUser={user}\nAuthInfo=socket={here}/munge.socket",
        "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nProctrackType=proctrack/linuxproc\nGresTypes=gpu",
        f"StateSaveLocation={here}/state\nSlurmdSpoolDir={here}/%n\nSelectType=select/cons_tres",
        "TaskPlugin=task/affinity\nSelectTypeParameters=CR_Core_Memory\nDefMemPerNode=100",
        f"SlurmctldPidFile={here}/controller.pid\nSlurmdPidFile={here}/%n.pid",
        *(
            f"NodeName={name} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port} Gres=gpu:2"
            + f" CPUs={os.cpu_count()} RealMemory=500"
            + (" CoreSpecCount=1" if name == "good2" and os.cpu_count() > 1 else "")
            + (" State=DOWN" if name == DOWN else "")
            for name, port in zip([*UP, DOWN], ports, strict=True)
        ),
        "PartitionName=other Default=YES\nPartitionName=debug Nodes=ALL MaxTime=1 PriorityTier=2",
        "PartitionName=gpus Nodes=ALL MaxTime=7-0\n",
    ]
    (here / "slurm.conf").write_text("\n".join(lines))
    (here / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    os.environ["SLURM_CONF"] = str(here / "slurm.conf")

    subprocess.run(["mungekey", "-c", "-k", here / "munge.key"], check=True)
    files = [f"--{kind}-file={here}/munge.{kind}" for kind in ("key", "pid", "seed")]
    servers.start("munged", "-F", "--force", f"--socket={here}/munge.socket", *files)
    servers.wait_for((here / "munge.socket").exists)
    servers.start("slurmctld", "-D")
    for name in UP:
        servers.start("slurmd", "-D", "-N", name)
    idle = ["sinfo", "--noheader", "--Node", "--partition=gpus", "--format=%t"]
    servers.wait_for(lambda: subprocess.run(idle, capture_output=True).stdout.split().count(b"idle") == len(UP))
    return ["--pass=--immediate=5", "--slurm"]


def start_sshd(servers, sshd):
    here = servers.folder
    port, closed_port = free_ports(2)
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", here / key], check=True)
    (here / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {here}/host_key\nAuthorizedKeysFile {here}/user_key.pub\n"
        "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nAcceptEnv BOARD\n"
    )
    (here / "ssh.conf").write_text(
        "".join(f"Host {name}\n SetEnv BOARD={name}\n Port {port}\n" for name in UP)
        + f"Host *\n HostName 127.0.0.1\n Port {closed_port}\n IdentityFile {here}/user_key\n IdentitiesOnly yes\n"
        + f" StrictHostKeyChecking no\n UserKnownHostsFile {here}/known_hosts\n LogLevel ERROR\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    servers.start(sshd, "-D", "-e", "-f", here / "sshd.conf")
    servers.wait_for(lambda: "Server listening" in (here / "servers.log").read_text())
    return [f"--pass=-o '-F {here}/ssh.conf'", "--ssh"]
