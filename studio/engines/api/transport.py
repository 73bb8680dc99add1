"""Reading an HTTP answer within a limit of size, and naming a connection's failure."""

import ssl
from collections.abc import AsyncIterator

import httpx2

from studio.engines.api.faults import Fault, FaultKind

_LARGEST = 32_000_000


def connection_fault(error: BaseException) -> Fault:
    chain = [error]
    while len(chain) < 10 and (cause := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(cause)
    said = next((str(each) for each in reversed(chain) if str(each)), "")
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in chain):
        return Fault(FaultKind.CERTIFICATE, said)
    unreached = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
    if any(isinstance(each, unreached) for each in chain):
        return Fault(FaultKind.UNREACHABLE, said)
    return Fault(FaultKind.DROPPED, said)


async def pieces(response: httpx2.Response) -> AsyncIterator[bytes]:
    size = 0
    async for data in response.aiter_bytes():
        size += len(data)
        if size > _LARGEST:
            raise Fault(FaultKind.REJECTED, f"The answer is larger than {_LARGEST // 10**6} MB.")
        yield data


async def whole(response: httpx2.Response) -> bytes:
    return b"".join([data async for data in pieces(response)])
