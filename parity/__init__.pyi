from .errors import ParityError as ParityError
from .errors import ParityWarning as ParityWarning
