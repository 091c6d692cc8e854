"""One error tree. A message says what failed and what to do next."""


class BrainError(Exception):
    """Anything that brain can explain."""

    exit_status = 1


class UsageError(BrainError):
    """The request itself is wrong."""

    exit_status = 2


class AmbiguousNameError(UsageError):
    """Several notes have the name."""

    def __init__(self, message: str, ids: list[str]) -> None:
        super().__init__(message)
        self.ids = ids


class NotFoundError(BrainError):
    """No memory, answer or operation matches."""

    exit_status = 3


class InputError(BrainError):
    """A file, line or value cannot be read."""


class StoreError(BrainError):
    """The store cannot be opened, read or written."""


class PassphraseError(StoreError):
    """The store is encrypted and the passphrase is wrong or missing."""


class EncoderError(BrainError):
    """The embedding or reranking model is not to be had."""


class NotReadyError(EncoderError):
    """It is being prepared in the background, which the user has been told."""


class LanguageModelError(BrainError):
    """The language model cannot be used now, whatever it is asked."""


class BadReplyError(LanguageModelError):
    """The language model works, but failed on this one request."""
