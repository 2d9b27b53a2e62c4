"""The batch scripts of one build. Each job submits the next, so nothing depends on a terminal."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from mlkiln.machine.slurm import INHERITED, NOT_INHERITED

MAX_ATTEMPTS = 20

# What `follow` reads if a job cannot hand over to the next.
_NOT_SUBMITTED = '{"error": {"message": "Slurm refused the job %s.", "suggestions": ["Its reason is in the log."]}}'


@dataclass(frozen=True)
class Jobs:
    """The Slurm jobs of one build."""

    name: str
    folder: Path  # under MLKILN_HOME, so it needs no quoting
    home: Path
    tree: Path
    command: tuple[str, ...]  # the offline build from the lock
    gpu_command: tuple[str, ...]  # what runs the checks that need a GPU
    build: tuple[str, ...]  # sbatch's options for the jobs that compile
    gpu: tuple[str, ...] | None  # its options for the GPU checks, if they get a job
    nodes: int

    def scripts(self) -> dict[str, str]:
        """Return the text of each script by file name. The first is the one to submit."""
        scripts = {}
        if self.nodes > 1:
            scripts["prepare.sh"] = self._prepare()
            scripts["share.sh"] = self._share()
        scripts["build.sh"] = self._build()
        if self.gpu:
            scripts["gpu.sh"] = self._gpu()
        return scripts

    def options(self, script: str) -> list[str]:
        """Return a script's options for sbatch's command line. SBATCH_* variables would beat #SBATCH lines."""
        request = self.gpu if script == "gpu.sh" and self.gpu else self.build
        options = list(request)
        if script == "share.sh":
            options.append(f"--array=0-{self.nodes - 1}")
        else:
            options.append("--no-requeue")
        options.append(f"--job-name={self.name}")
        options += [f"--chdir={self.folder}", f"--output={self.folder}/log", "--open-mode=append"]
        return options

    def _submit(self, script: str, more: str = "") -> str:
        """Return the shell line that submits a script. `more` has further options, already quoted."""
        return f"submit {shlex.join(self.options(script))} {more} {script}"

    def _hand_over(self, script: str, more: str) -> str:
        """Return the lines that submit the next job and end this one. If Slurm refuses it, the build has failed."""
        return f"""\
{self._submit(script, more)} && exit 0
echo {shlex.quote(_NOT_SUBMITTED % script)} >result.json
finish 1
"""

    def _script(self, purpose: str, body: str) -> str:
        return f"""\
#!/bin/sh
# {purpose}
export MLKILN_HOME={self.home}
[ -e status ] && exit 0  # finished or cancelled
# This job's own request must not leak into those that it submits.
submit() (
  unset CUDA_VISIBLE_DEVICES $(env | cut -d= -f1 | grep -Ex '{NOT_INHERITED}' | grep -Evx '{INHERITED}')
  sbatch "$@"
)
finish() {{ echo "$1" >status.new && mv status.new status; exit 0; }}

{body}"""

    def _resuming(self, script: str, *command: str) -> str:
        """Return the lines that run mlkiln and leave its exit status in $status, unless the job is stopped."""
        submit_successor = self._submit(script, '--dependency=afternotok:"$SLURM_JOB_ID" --kill-on-invalid-dep=yes')
        run_mlkiln = shlex.join([*command, "--json"])
        return f"""\
# The successor starts only if this job is stopped: by its time limit, a preemption or a failed node.
echo "$SLURM_JOB_ID" >>attempts
if [ "$(wc -l <attempts)" -lt {MAX_ATTEMPTS} ]; then
  {submit_successor} >/dev/null
fi
echo "Job $SLURM_JOB_ID ({script}) is running on $(uname -n)"
{run_mlkiln} >result.json
status=$?
[ "$status" -lt 128 ] || exit "$status"
[ "$status" = 0 ] || finish "$status"
"""

    def _prepare(self) -> str:
        body = self._resuming("prepare.sh", *self.command, "--until=configure", f"--shares={self.nodes}")
        body += f"""\
# A share that fails costs time: the last job compiles whatever the cache lacks.
if shares=$({self._submit("share.sh", "--parsable")}); then after=--dependency=afterany:${{shares%%;*}}; fi
"""
        body += self._hand_over("build.sh", '${after:+"$after"}')
        return self._script("Configures, and generates the headers.", body)

    def _share(self) -> str:
        body = f"""\
echo "Share $SLURM_ARRAY_TASK_ID is compiling on $(uname -n)"
sh {self.tree}/shares/"$SLURM_ARRAY_TASK_ID".sh "${{SLURM_CPUS_PER_TASK:-1}}" >share-"$SLURM_ARRAY_TASK_ID".log 2>&1
"""
        return self._script("Compiles one share into the compiler cache.", body)

    def _build(self) -> str:
        body = self._resuming("build.sh", *self.command)
        if self.gpu:
            body += self._hand_over("gpu.sh", '--dependency=afterok:"$SLURM_JOB_ID"')
        else:
            body += "finish 0\n"
        return self._script("Compiles, packages and verifies.", body)

    def _gpu(self) -> str:
        body = self._resuming("gpu.sh", *self.gpu_command) + "finish 0\n"
        return self._script("Runs the checks that need a GPU.", body)
