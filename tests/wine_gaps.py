"""What Windows 10 has and wine 8 lacks, and how the tests make up for it."""

import shutil
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pefile
import rattler
from support import run, write

UNUSED = b"CopyContext"  # the exports are sorted by name, and CopyFile2 would follow this one
# It calls CopyFileW, and turns a failure into the HRESULT of the thread's last error.
BEFORE_THE_DISTANCE = bytes.fromhex("4883ec28 4531c0 e8")
AFTER_THE_DISTANCE = bytes.fromhex("4883c428 85c0 7403 31c0 c3 658b042568000000 0d00000780 c3")


def add_random_numbers(system):
    """Programs in Rust, such as py-rattler, ask this DLL for them."""
    exports = write(system / "exports.def", "EXPORTS ProcessPrng = advapi32.SystemFunction036\n")
    run("ld", "-mi386pep", "--dll", "-e", "0", "-o", system / "bcryptprimitives.dll", exports)


def add_copy_file_2(kernel32):
    """Python 3.12 and later copy files with it."""
    dll = pefile.PE(data=kernel32.read_bytes(), fast_load=True)
    dll.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_EXPORT"]])
    exports = {symbol.name: symbol for symbol in dll.DIRECTORY_ENTRY_EXPORT.symbols}
    if b"CopyFile2" in exports:
        return
    code = dll.sections[0]
    start = code.VirtualAddress + code.Misc_VirtualSize
    distance = exports[b"CopyFileW"].address - (start + len(BEFORE_THE_DISTANCE) + 4)
    function = BEFORE_THE_DISTANCE + struct.pack("<i", distance) + AFTER_THE_DISTANCE
    code.Misc_VirtualSize += len(function)
    assert code.Misc_VirtualSize <= code.SizeOfRawData
    dll.set_bytes_at_rva(start, function)
    dll.set_bytes_at_offset(exports[UNUSED].name_offset, b"CopyFile2\0")
    dll.set_dword_at_offset(exports[UNUSED].address_offset, start)
    kernel32.unlink()  # processes have the earlier one mapped
    # With its mark, wine would load its own copy in place of this one.
    kernel32.write_bytes(dll.write().replace(b"Wine builtin DLL", b"With CopyFile2. "))


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        address = rattler.Channel("conda-forge").base_url + self.path.removeprefix("/conda-forge/")
        try:
            with urlopen(Request(address, method=self.command), timeout=300) as answer:
                self.send_response(answer.status)
                if size := answer.headers["Content-Length"]:
                    self.send_header("Content-Length", size)
                self.end_headers()
                shutil.copyfileobj(answer, self.wfile)
        except HTTPError as error:
            self.send_error(error.code)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def mirror_of_conda_forge():
    """Gives its address. Under wine, py-rattler refuses a certificate that has no list of revoked
    ones, as a proxy's may be. So this process makes the secure connections, and checks them.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
