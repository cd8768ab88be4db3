"""An exception for each of the library's statuses."""


class Error(Exception):
    """Any failure of Weft's. By itself, a driver, a compiler or a file failed or is missing."""


class ArgumentError(Error, TypeError, ValueError):
    """A call's arguments are wrong."""


class SourceError(Error):
    """There is a mistake in kernel source."""


class KernelError(Error):
    """A running kernel did something wrong."""


class OutOfMemoryError(Error, MemoryError):
    """The host's or the device's memory ran out."""


CLASSES = {1: ArgumentError, 2: SourceError, 3: KernelError, 4: OutOfMemoryError}

# The library's advice is for C and the command line.
ADVICE = {
    "buffers never convert": "convert the array first, as with astype()",
    "(weft_launch_over, or --ndrange)": "(ndrange=)",
    "make both from one weft_open": "copy it over with device.array()",
}


def error_for(status: int, message: str) -> Error:
    if CLASSES.get(status) is ArgumentError:
        for old, new in ADVICE.items():
            message = message.replace(old, new)
    return CLASSES.get(status, Error)(message)
