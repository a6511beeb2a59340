"""The browser app."""

from ludens.runtime.limits import Limit

MAX_UPLOAD_BYTES = Limit(32 * 2**20, "Bytes in one request of the lecturer's, uploads included.")
MAX_STUDENT_BYTES = Limit(16 * 2**10, "Bytes in one request of a student's.")
MAX_UPLOADS = Limit(20, "Files in one request.")
MAX_REQUEST_RATE = Limit(
    2_000,
    "Requests in a second from one address. A whole class may share an address, and may send ten "
    "times as many at once.",
)
MAX_JOB_SECONDS = Limit(600, "Seconds of work for one request.", "It is stopped, and says so.")
MAX_RUNNING_JOBS = Limit(3, "Requests that are worked on at once.", "The others wait their turn.")
MAX_WAITING_JOBS = Limit(30, "Requests that wait for their turn.")
