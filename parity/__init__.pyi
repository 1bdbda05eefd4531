from .errors import ParityError as ParityError
from .errors import ParityWarning as ParityWarning
from .stats.cor import cor as cor
from .stats.cor import pairwise_count as pairwise_count
from .tables.read import read_table as read_table
