# Jinja texts that several fixes and commands share. Each may use the facts of context.yaml and the phrases above it.
format: 1
phrases:
  family: "{{ 'mxnet' if mxnet else 'pytorch' }}"
  target_flags: >-
    {{ '--arch ' ~ gpu_sm if gpu_sm }} {{ '--driver ' ~ driver if driver }} {{ '--glibc ' ~ glibc if glibc }}
  # A name is passed on only if it came from an index: a local project's name may be a stranger's there.
  requirement: >-
    {{ resolved or ((failed_wheel or collected) if collected and not not_from_an_index else '') }}
  project: "{{ requirement | quote if requirement else '.' }}"
  # The command that does the failed build with a toolchain that fits. Empty if there is none, or if it was in use.
  rebuild: >-
    {% if under_run %}
    {% elif builds_torch or mxnet %}mlkiln plan --recipe {{ family }} {{ target_flags }}
    {% elif at_run_time %}mlkiln run -- python SCRIPT
    {% elif uses_torch or (torch and python_project) %}mlkiln run -- pip install {{ project }}
    {% elif requirement or python_project or failed_wheel %}mlkiln build --package {{ project }} {{ target_flags }}
    {% endif %}
  rebuilds: >-
    {% if rebuild %}The command {{ 'plans a build with' if ' plan ' in rebuild else 'brings' }} tools that fit, and needs
    no root{{ "; run it in the project's folder" if rebuild.endswith(' .') or ' . ' in rebuild }}.{% endif %}
  reinstall: mlkiln install --requirements requirements.txt --prefix env {{ target_flags }}
