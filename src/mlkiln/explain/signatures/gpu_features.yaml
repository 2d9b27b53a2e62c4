# Code that needs a newer GPU. Public reports of them are in tests/explain/logs/.
format: 1
causes:
  gpu-lacks-feature:
    summary: >-
      {% set least = dotted_sm(needed) %}
      This code needs {{ 'SM ' ~ least ~ ' or newer' if least else 'a GPU of another generation' }}
      {{- ', and the GPU is SM ' ~ gpu_sm if gpu_sm and gpu_sm != least }}. No rebuild, driver or toolkit changes that.
    fix: >-
      Turn off the option that uses it, such as a quantisation method or a fused kernel, or run on a newer GPU.
    passing: true
    in_a_warning: suspect
    signatures:
      - says:
          - "FlashAttention only supports Ampere GPUs or newer"
          - "FlashAttention{...} {only supports|requires|is only supported on} {:generation}"
          - "FlashAttention backward for head dim {...}requires"
          - "Expected is_sm{:letters} || is_sm{:number}"
          - "Expected is_sm{:symbol} to be true"
          - "{Flash Attention|flash_attn}{...} is not supported {on|for|by} {this|your|the current} {GPU|device}"
          - "capability {:capability} is not supported for Flash Attention"
        fix: &other-attention >-
          Select another attention back end, such as sdpa or eager (`attn_implementation` in transformers).
      - says: ["No operator found for 'memory_efficient_attention", "No available kernel. Aborting execution"]
        near:
          - "requires {a |}{device|GPU} with {compute |}capability"
          - "your GPU has capability"
          - "only supports {gpu architectures|sm}{:letters}"
          - "only supported on A100"
          - "requires {A100|sm80} {GPU|or}"
        unless_near: ["wasn't {build|built} with CUDA support", "(too new)"]
        fix: *other-attention
      - says:
          - "too old to be supported by the triton GPU compiler"
          - "Triton only supports devices of CUDA Capability >= {needed:capability}"
          - GPUTooOldForTriton
          - "LLVM ERROR: Cannot select: intrinsic %llvm.nvvm"
        also_read: ["CUDA Capability >= {needed:capability}", "your device is of CUDA capability {gpu_sm:sm}"]
        fix: >-
          {% if compile_off %}Something calls Triton directly. Turn that option off, or run on a newer GPU.
          {% else %}Turn {{ 'torch.compile and other ' if pytorch }}uses of Triton off. Eager mode works on this card.{% endif %}
        command: "{{ 'export TORCHDYNAMO_DISABLE=1' if pytorch and not compile_off }}"
      - says:
          - "{Bfloat16|bf16} is only supported on {GPUs|devices|A100|Ampere}"
          - "{Device|GPU|GPUs|hardware} {does not|doesn't|do not} support {bfloat16|bf16}"
          - "{bfloat16|bf16} is not supported {on|by} {this|your|the current|current} {GPU|device|hardware|CUDA}"
          - "Your setup doesn't support bf16"
          - "{bf16|bfloat16} {mixed precision |}requires {...}{Ampere|supported device|sm_80|capability}"
          - "Feature '{...}bf16{...}' requires .target sm_{needed:capability}"
          - "CUDA BFloat16 {:word} requires"
        also_read: ["capability of at least {needed:capability}", "has compute capability {gpu_sm:sm}"]
        fix: Use float16 or float32 in place of bfloat16, or run on a newer GPU.
      - says:
          - "fp8{:letters} {data type is |is |}not supported {in this architecture|on CUDA arch|on this|on your}"
          - "Conversion from/to f8e4m3nv is only supported on"
          - "out of resource: shared memory"
          - "{tf32|TF32} requires Ampere"
        fix: Use a 16-bit or 32-bit type or smaller blocks, or run on a newer GPU.
      - says:
          - "requires .target sm_{needed:capability} or higher"
          - "{Instruction|Feature} '{...}' not supported on .target 'sm_"
          - "only supported {for|on} sm_{needed:capability} and {up|above|higher}"
          - "#error {...}{requires|require|needs} {at least |}{compute capability|sm_|SM}{:at_least}{needed:capability}"
        fix: &compiled-for-older >-
          If your GPU is new enough, the build also compiles for an older SM: list only your own.
          {{ 'The command does so.' if rebuild }} Otherwise leave these kernels out, or use a newer GPU.
        command: "{{ rebuild }}"
        in_build: &older-in-build Take the older SMs out of --arch, or turn off the kernels that need a newer one.
      # The lowest SMs are those of the CUDA C++ Programming Guide.
      - lacks: declaration
        names: ['__h(?:fma|add|sub|mul|div|neg|eq|ne|gt|ge|lt|le|isnan)2?(?:_sat)?|h2?(?:exp|log|sqrt|rsqrt|rcp|sin|cos)\w{0,2}']
        implies: {needed: "5.3"}
        fix: *compiled-for-older
        command: "{{ rebuild }}"
        in_build: *older-in-build
      - lacks: declaration
        names: ['__dp[24]a\w*']
        implies: {needed: "6.1"}
        fix: *compiled-for-older
        command: "{{ rebuild }}"
        in_build: *older-in-build
      - lacks: declaration
        names:
          - 'nvcuda(?:::.*)?|wmma(?:::.*)?|__nanosleep|__match_(?:any|all)_sync|__reduce_\w+_sync|__ldg|atomic\w+_(?:block|system)'
          - '__\w*bfloat16\w+|make_bfloat162|__hm(?:ax|in)2?(?:_nan)?|__hfma2?_relu|__pipeline_\w+'
        fix: *compiled-for-older
        command: "{{ rebuild }}"
        in_build: *older-in-build
      - says:
          - "no instance of overloaded function 'atomic{Add|CAS}' matches"
          - "no matching function for call to 'atomicAdd"
          - "name must be a namespace name{lines}using namespace nvcuda"
          - "name followed by '::' must be a class or namespace name{lines}{wmma|nvcuda}::"
          - "incomplete type is not allowed{lines}wmma::fragment"
          - "no operator '{:operator}' matches these operands{lines}operand types are: {const |}__nv_bfloat16"
          - "more than one conversion function from '{const |}__nv_bfloat16"
        unless_near: ["argument types are: ({int64_t|long|size_t|bool}"]
        fix: *compiled-for-older
        command: "{{ rebuild }}"
        in_build: *older-in-build
      - says:
          - "{requires|require|needs|need|required} {a |an |}{GPU with |GPUs with |device with |}{CUDA |}{compute |}capability {:at_least}{needed:capability}"
          - "{supported|available|supports|works|runs} {...}{GPUs|GPU|devices} {with|of} {CUDA |}{compute |}capability {:at_least}{needed:capability}"
          - "only {supported|available} {on|for} {CUDA |}{compute |}capability {:at_least}{needed:capability}"
          - "{compute|CUDA} capability {:at_least}{needed:capability}{:or_newer} {is |}required"
          - "{compute|CUDA} capability {must be|should be} {:at_least}{needed:capability}"
          - "{compute|CUDA} capability {below|less than|lower than|<} {needed:capability} {is|are} not supported"
          - "{requires|require|needs|only supports|only supported on|only available on} {a |an |NVIDIA |}{:generation} {GPU|GPUs|or|and|architecture}"
          - "{requires|require|only supports|only supported on} {a GPU with |}sm{|_| }{needed:capability}"
          - "not supported {for|on|by} {the current|your|this} GPU"
          - "{Minimum|Min} capability: {:capability}"
          - "{unsupported|Unsupported} {GPU |CUDA |}compute capability"
          - "not implemented for {SM|sm_}{:number}"
        on_line: ["{:exception}", "{:other_exception}", "{error|fatal|failed|what()}"]
        also_read: ["{Minimum|Min} capability: {needed:capability}", "Current capability: {gpu_sm:sm}"]
      - says: ["cublasLt ran into an error"]  # bitsandbytes' 8-bit product, on a GPU with no such tensor cores
        strength: suspect
      - says: ["compute type, but the target device or backend do not support efficient"]
        fix: Ask for compute_type float32 or int8, or run on a newer GPU. The CPU has no float16 either.
