"""As much of PrimeNet as AutoPrimeNet needs to fetch work, report on it and upload a proof."""

import email
import hashlib
import json
import secrets
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

NO_ASSIGNMENT = 40


class PrimeNet(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.unexpected, self.aids = [], [], []
        self.offers = {"test": [], "cert": []}
        self.start_values, self.proofs = {}, {}

    def new_aid(self):
        self.aids.append(secrets.token_hex(16).upper())
        return self.aids[-1]

    def offer(self, queue, exponent, **fields):
        aid = self.new_aid()
        self.offers[queue].append({"k": aid, "A": 1, "b": 2, "n": exponent, "c": -1, **fields})
        return aid

    def offer_prp(self, exponent):
        return self.offer("test", exponent, w=150, sf=70, saved=0)

    def offer_cert(self, exponent, squarings, start_value):
        self.start_values[self.offer("cert", exponent, w=200, ns=squarings)] = start_value

    def asked(self, transaction):
        return [request for request in self.requests if request["t"] == transaction]

    def transact(self, request):
        self.requests.append(request)
        if request["t"] == "uc":
            return {"g": request["g"], "u": request["u"], "un": "Tester", "cn": "box", "od": 0}
        if request["t"] == "ra":
            return {"k": self.new_aid()}
        if request["t"] == "ga":
            offers = self.offers["cert" if "cert" in request else "test"]
            return offers.pop(0) if offers else {"pnErrorResult": NO_ASSIGNMENT}
        if request["t"] == "ar":
            return {"pnErrorDetail": "CPU credit is 0.0 GHz-days"}
        return {"od": 0}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path.endswith("/v5server/"):
            fields = {"pnErrorResult": 0, "pnErrorDetail": "SUCCESS", **self.server.transact(query)}
            self.reply("".join(f"{k}={v}\n" for k, v in fields.items()).encode() + b"==END==\n")
        elif url.path.endswith("/proof_get_data/"):
            value = self.server.start_values[query["aid"]]
            self.reply(hashlib.md5(value).hexdigest().encode() + value)
        elif url.path.endswith("/proof_upload/"):
            # In lower case, AutoPrimeNet would turn the scheme into https.
            target = self.server.url.upper() + "/upload"
            need = {"0": int(query["FileSize"]) - 1}
            self.reply(json.dumps({"URLToUse": target, "need": need}).encode())
        else:
            self.server.unexpected.append(self.path)
            self.reply(b"{}", 404)

    def do_POST(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if url.path != "/upload":
            self.server.unexpected.append(self.path)
            self.reply(b"{}", 404)
            return
        header = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        (part,) = email.message_from_bytes(header + body).get_payload()
        self.server.proofs[dict(parse_qsl(url.query))["FileMD5"]] = part.get_payload(decode=True)
        self.reply(b'{"FileUploaded": true}')
