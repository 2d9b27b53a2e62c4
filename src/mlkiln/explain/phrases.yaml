# Jinja texts that several fixes and commands share. Each may use the facts of context.yaml, the phrases of frameworks.yaml
# and those above it.
# One of mlkiln's own commands is written {{ invocation('audit') }}, which spells it as the user started mlkiln.
format: 1
phrases:
  mxnet: "{{ 'yes' if framework == 'mxnet' }}"
  pytorch: "{{ 'yes' if framework == 'pytorch' }}"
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
    {% elif (pytorch and builds_torch) or mxnet %}plan
    {% elif pytorch and (at_run_time or uses_torch or (torch and python_project)) %}run
    {% elif requirement or python_project or failed_wheel %}build
    {% endif %}
  # What follows the `--` of `run`.
  to_run: "{{ 'python SCRIPT' if at_run_time else 'pip install ' ~ project }}"
  # That command in full.
  rebuild: >-
    {% if rebuild_by == 'plan' %}{{ invocation('plan') }} --recipe {{ recipe }} {{ target_flags }}
    {% elif rebuild_by == 'run' %}{{ invocation('run') }} -- {{ to_run }}
    {% elif rebuild_by == 'build' %}{{ invocation('build') }} --package {{ project }} {{ target_flags }}
    {% endif %}
  rebuilds: >-
    {% set names_the_project = rebuild_by == 'build' or (rebuild_by == 'run' and not at_run_time) %}
    {% if rebuild %}The command {{ 'plans a build with' if rebuild_by == 'plan' else 'brings' }} tools that fit, and needs
    no root{{ "; run it in the project's folder" if names_the_project and not requirement }}.{% endif %}
  reinstall: >-
    {{ invocation('install') }} --requirements requirements.txt --prefix env {{ target_flags }}
  # What finds a build of the framework that runs on the target.
  replan: "{{ invocation('plan') ~ ' --recipe ' ~ recipe ~ ' ' ~ target_flags if recipe else reinstall }}"

  # From changes.yaml, about the name that is lacking.
  changed: "{{ change_of(name).package if change_of(name) }}"
  pin: >-
    {% set change = change_of(name) %}{% if change %}
    {{ change.row.pin or (changed ~ ('<' if change.row.removed else '>=') ~ limit_of(name)) | quote }}{% endif %}
  pin_command: "{{ 'pip install ' ~ pin if pin and ' ' not in pin and not change_of(name).note else reinstall }}"
  in_the_code: >-
    {% if change_of(name) and change_of(name).row.instead %}Or {{ change_of(name).row.instead }}.{% endif %}
  goes_with: "{{ change_of(name).note if change_of(name) }}"
