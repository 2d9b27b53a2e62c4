# Jinja texts that several fixes and commands share. Each may use the facts of context.yaml and the phrases above it.
# One of mlkiln's own commands is written {{ invocation('audit') }}, which spells it as the user started mlkiln.
format: 1
phrases:
  family: "{{ 'mxnet' if mxnet else 'pytorch' }}"
  target_flags: >-
    {{ '--arch ' ~ gpu_sm if gpu_sm }} {{ '--driver ' ~ driver if driver }} {{ '--glibc ' ~ glibc if glibc }}
  # A name is passed on only if it came from an index: a local project's name may be a stranger's there.
  requirement: >-
    {{ resolved or ((failed_wheel or collected) if collected and not not_from_an_index else '') }}
  project: "{{ requirement | quote if requirement else '.' }}"
  # Which command does the failed build with a toolchain that fits: plan, run or build. Empty if there is none, or if
  # it was in use. Templates decide on this, never on the text of `rebuild`.
  rebuild_by: >-
    {% if under_run %}
    {% elif builds_torch or mxnet %}plan
    {% elif at_run_time or uses_torch or (torch and python_project) %}run
    {% elif requirement or python_project or failed_wheel %}build
    {% endif %}
  # What follows the `--` of `run`.
  to_run: "{{ 'python SCRIPT' if at_run_time else 'pip install ' ~ project }}"
  # That command in full.
  rebuild: >-
    {% if rebuild_by == 'plan' %}{{ invocation('plan') }} --recipe {{ family }} {{ target_flags }}
    {% elif rebuild_by == 'run' %}{{ invocation('run') }} -- {{ to_run }}
    {% elif rebuild_by == 'build' %}{{ invocation('build') }} --package {{ project }} {{ target_flags }}
    {% endif %}
  rebuilds: >-
    {% set names_the_project = rebuild_by == 'build' or (rebuild_by == 'run' and not at_run_time) %}
    {% if rebuild %}The command {{ 'plans a build with' if rebuild_by == 'plan' else 'brings' }} tools that fit, and needs
    no root{{ "; run it in the project's folder" if names_the_project and not requirement }}.{% endif %}
  reinstall: >-
    {{ invocation('install') }} --requirements requirements.txt --prefix env {{ target_flags }}
