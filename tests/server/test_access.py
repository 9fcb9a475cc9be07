from ipaddress import ip_network

import pytest
from fastapi import HTTPException, Request

from alprs.server.access import Access

ROUTES = ["recognize", "explain", "plate-reader", "plate-reader/", "vision/alpr", "image/alpr"]


@pytest.mark.parametrize("route", ROUTES)
def test_every_photo_route_needs_the_token(guarded, route):
    reply = guarded.post(f"/v1/{route}")
    assert (reply.status_code, reply.json()["success"]) == (401, False)


@pytest.mark.parametrize(
    ("credentials", "status"),
    [
        ({"headers": {"Authorization": "Token s3cret"}}, 200),
        ({"headers": {"Authorization": "bearer s3cret"}}, 200),
        ({"auth": ("frigate", "s3cret")}, 200),
        ({"params": {"token": "s3cret"}}, 200),
        ({"headers": {"Authorization": "Token s3cre"}}, 401),
        ({"headers": {"Authorization": "Token"}}, 401),
        ({"headers": {"Authorization": b"Token s3cr\xe9t"}}, 401),
        ({"headers": {"Authorization": b"Basic \xe9="}}, 401),
        ({"params": {"token": "s3crét"}}, 401),
    ],
)
def test_ways_to_give_the_token(guarded, credentials, status):
    assert guarded.post("/v1/image/alpr", **credentials).status_code == status


def test_the_token_is_checked_before_the_photo_is_taken(guarded):
    with guarded.begin_upload(1000) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


def test_pages_of_other_sites_are_refused(server):
    assert server.post("/v1/recognize", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


@pytest.mark.parametrize(("token", "status"), [("s3cret", 401), (None, 403)])
def test_only_the_listed_networks_need_no_token(token, status):
    def request_from(address):
        return Request({"type": "http", "headers": [], "query_string": b"", "client": (address, 1)})

    access = Access(token, (ip_network("192.0.2.0/28"),))
    access.check(request_from("192.0.2.15"))
    for address in ("192.0.2.16", "::1", "unknown"):
        with pytest.raises(HTTPException) as refusal:
            access.check(request_from(address))
        assert refusal.value.status_code == status
