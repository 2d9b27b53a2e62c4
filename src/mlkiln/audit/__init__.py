"""Says whether a wheel or an installed package will run on a target, and if not, what would. Runs none of it."""

from mlkiln.audit.result import AuditResult
from mlkiln.options import AuditOptions

__all__ = ["AuditOptions", "AuditResult", "audit"]


def audit(options: AuditOptions) -> AuditResult:
    """Tell whether a wheel or an installed package will run on a target.

    Raises BadInput for what cannot be audited. A wheel that will not run is a result, not an error.
    """
    from mlkiln.audit.run import run_audit  # `plan` loads this package too, and reads no binary

    return run_audit(options)
