from .errors import ParityError as ParityError
from .errors import ParityWarning as ParityWarning
from .tables.read import read_table as read_table
