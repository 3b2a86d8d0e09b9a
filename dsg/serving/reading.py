"""From a request to its record."""

from starlette.exceptions import HTTPException
from starlette.requests import Request

from dsg.data.objects import as_object, decode_json
from dsg.errors import DSGError
from dsg.serving.service import Record


async def body_of(request: Request, max_bytes: int) -> str:
    """A body that is too long is refused before the rest of it is read."""
    _refuse_other_sites(request)
    too_long = HTTPException(413, f"The request is over the limit of {max_bytes:,} bytes, which --max-bytes sets.")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise too_long
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise HTTPException(400, f"The request is not UTF-8, at byte {error.start:,}. Send it as UTF-8.") from None


def record_in(text: str, name: str = "the request") -> Record:
    """One JSON object, read as a line of a file is: 49.90 keeps its zero."""
    try:
        return as_object(decode_json(text, name, 1), name)[1]
    except DSGError as error:
        raise HTTPException(400, str(error)) from None


def _refuse_other_sites(request: Request) -> None:
    """Any page that the user has open can make the browser post here, and so spend a paid model's tokens."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Browsers send the first header only to loopback and over HTTPS. Other clients send neither.
    is_own = site == "same-origin" if site else not origin or origin.partition("://")[2] == request.url.netloc
    if not is_own:
        raise HTTPException(403, "A page of another site may not post here. Call DSG from that site's server.")
