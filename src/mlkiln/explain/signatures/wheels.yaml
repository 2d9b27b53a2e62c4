# What mlkiln's own checks of a wheel say, where no other cause covers it. The wordings are in mlkiln/verify/.
format: 1
causes:
  wheel-incomplete:
    summary: The wheel lacks something that it needs.
    fix: List the files under `wheel.files` in the recipe.
    signatures:
      - says: ["the wheel is empty; the recipe's"]
        summary: The wheel holds none of the project's files.
      - says: ["is a Git LFS pointer; run"]
        summary: The sources hold Git LFS pointers in place of files.
        fix: Run `git lfs pull` in a checkout, and name that with --source.
      - says: ["The wheel imports {name:module}, and does not require it"]
        summary: The wheel imports {{ name }}, and does not require its package.
        fix: Add that package to the project's requirements.
      - says: ["needs {library:shared_library}, which it cannot find in the wheel"]
        summary: The wheel links {{ library }}, and does not hold it.
        fix: List the library's package under `needs` in the recipe, so that it is bundled, or turn off what links it.
      - says: ["needs {...}, which the wheel's {library:shared_library} lacks"]
        summary: The wheel's {{ library }} is older than the one that its code was linked with.
        fix: Remove the prebuilt file from the sources, or ask for a newer release under `needs` in the recipe.

  wheel-not-as-planned:
    summary: The wheel holds something that the plan did not ask for.
    fix: Make the project take its settings from the recipe.
    signatures:
      - says: ["has {machine code|PTX} for SM {...}, which was not planned"]
        summary: The project compiles for SMs of its own choice.
        fix: Set its architecture list from the plan's SMs in the recipe, or allow them under `wheel.extra_sms`.
      - says: ["would hide the target's NVIDIA driver"]
        summary: The wheel holds a copy or a stub of the driver's library.
        fix: Keep that file out of `wheel.files`. The driver's libraries must be the target's own.
      - says: [".so{:range_end} searches {folder:path}{end}"]
        summary: A library in the wheel searches {{ folder }}, which is a folder of the builder.
        fix: Remove the prebuilt file from the sources, or the -rpath flag from the project.
