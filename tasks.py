from dev.commands import COMMANDS
from mlkiln.tasks import collection

namespace = collection(COMMANDS)
