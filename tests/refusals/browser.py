import asyncio
from pathlib import Path

import httpx

from ludens import InputError
from ludens.browser.app import application
from ludens.browser.guards import Rates
from ludens.browser.jobs import Jobs
from ludens.browser.site import Site
from ludens.runtime.limits.browser import MAX_REQUEST_RATE


def posted(path, size):
    async def post():
        site = Site("127.0.0.1", 1, Path("classes.sqlite"))
        transport = httpx.ASGITransport(application(site))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:1") as client:
            if path != "/join":
                await client.get(site.lecturers_address)
            raise InputError((await client.post(path, content=b" " * size)).text)

    return lambda: asyncio.run(post())


def first_errors(count, files):
    async def errors(jobs):
        return [event async for event in jobs.run("app:application", {}, files)][-1]["error"]

    async def ask():
        jobs = Jobs()
        asked = [asyncio.create_task(errors(jobs)) for _ in range(count)]
        try:
            raise InputError(await next(asyncio.as_completed(asked)))
        finally:
            await asyncio.gather(*asked)
            await jobs.close()

    return lambda: asyncio.run(ask())


def flood():
    rates = Rates(MAX_REQUEST_RATE)
    if not all(rates.allows("one address") for _ in range(20 * MAX_REQUEST_RATE)):
        raise InputError("refused")


CASES = {
    "MAX_UPLOAD_BYTES": (posted("/jobs/1/stop", 33 * 2**20), "32,768 kB"),
    "MAX_STUDENT_BYTES": (posted("/join", 17 * 2**10), "16 kB"),
    "MAX_UPLOADS": (first_errors(1, dict.fromkeys(map(str, range(21)), "")), "limit of 20"),
    "MAX_REQUEST_RATE": (flood, "refused"),
    "MAX_WAITING_JOBS": (first_errors(40, "no files"), "Too much work"),
}
