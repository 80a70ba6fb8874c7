"""The schemes' encodings, from their definitions, on strings of "0" and "1". None means refused."""

Q = 12289
NONCE_BYTES = 40


class Model:
    def __init__(self, spec):
        self.n, self.logn, self.format = spec.degree, spec.logn, spec.format
        self.fndsa = spec.scheme != "falcon"
        self.limit = 840 if self.fndsa else 2047
        self.fg_bits = {6: 7, 7: 7, 8: 6, 9: 6, 10: 5}.get(self.logn, 8)
        self.ct_bits = 11 if self.logn < 4 else 12
        self.padded_body = {4: 47, 16: 63, 64: 122, 512: 666, 1024: 1280}[self.n] - 1 - NONCE_BYTES

    def ordered(self, bits):
        """FN-DSA writes fields, and fills bytes, from the least significant end."""
        return bits[::-1] if self.fndsa else bits

    def field(self, value, width):
        return self.ordered(format(value % (1 << width), f"0{width}b"))

    def to_bytes(self, bits):
        bits += "0" * (-len(bits) % 8)
        return bytes(int(self.ordered(bits[i : i + 8]), 2) for i in range(0, len(bits), 8))

    def to_bits(self, data):
        return "".join(self.field(byte, 8) for byte in data)

    def pack(self, values, width):
        return self.to_bytes("".join(self.field(value, width) for value in values))

    def unpack(self, data, width):
        bits, used = self.to_bits(data), self.n * width
        if len(data) != (used + 7) // 8 or "1" in bits[used:]:
            return None
        return [int(self.ordered(bits[i : i + width]), 2) for i in range(0, used, width)]

    def unpack_signed(self, data, width):
        fields, sign = self.unpack(data, width), 1 << width - 1
        if fields is None or sign in fields:
            return None
        return [field - 2 * (field & sign) for field in fields]

    def code(self, value, *, negative=False):
        sign = "1" if value < 0 or negative else "0"
        return sign + self.field(abs(value), 7) + "0" * (abs(value) // 128) + "1"

    def body_of(self, codes):
        body = self.to_bytes("".join(codes))
        return body.ljust(self.padded_body, b"\0") if self.format == "padded" else body

    def encode_body(self, s2):
        """Also of values that no decoder may accept."""
        if self.format == "ct":
            return self.pack(s2, self.ct_bits)
        return self.body_of(map(self.code, s2))

    def decode_body(self, body):
        if self.format == "ct":
            return self.unpack_signed(body, self.ct_bits)
        bits, at, s2 = self.to_bits(body), 0, []
        for _ in range(self.n):
            end = bits.find("1", at + 8)
            if end < 0:
                return None
            size = int(self.ordered(bits[at + 1 : at + 8]), 2) + 128 * (end - at - 8)
            if size > self.limit or (size == 0 and bits[at] == "1"):
                return None
            s2.append(-size if bits[at] == "1" else size)
            at = end + 1
        length = self.padded_body if self.format == "padded" else (at + 7) // 8
        return s2 if len(body) == length and "1" not in bits[at:] else None

    def roots(self):
        """Of x^n + 1 modulo q, in the order of FN-DSA's public key."""
        psi = pow(7, 1024 // self.n, Q)
        return [pow(psi, 2 * int(f"{i:0{self.logn}b}"[::-1], 2) + 1, Q) for i in range(self.n)]

    def to_ntt(self, a):
        return [sum(c * pow(root, k, Q) for k, c in enumerate(a)) % Q for root in self.roots()]

    def from_ntt(self, values):
        pairs, scale = list(zip(values, self.roots(), strict=True)), pow(self.n, -1, Q)
        return [scale * sum(v * pow(root, -k, Q) for v, root in pairs) % Q for k in range(self.n)]

    def is_public_key(self, pk):
        fields = self.unpack(pk[1:], 14)
        return fields is not None and pk[0] == self.logn and max(fields) < Q

    def secret_key(self, f, g, big_f):
        """Without FN-DSA's hash."""
        parts = self.pack(f, self.fg_bits), self.pack(g, self.fg_bits), self.pack(big_f, 8)
        return bytes([0x50 + self.logn]) + b"".join(parts)

    def public_key_of(self, sk):
        """For a secret key without FN-DSA's hash."""
        step = self.fg_bits * self.n // 8
        parts = [
            self.unpack_signed(sk[1 : 1 + step], self.fg_bits),
            self.unpack_signed(sk[1 + step : 1 + 2 * step], self.fg_bits),
            self.unpack_signed(sk[1 + 2 * step :], 8),
        ]
        if None in parts or sk[0] != 0x50 + self.logn:
            return None
        f, g, big_f = map(self.to_ntt, parts)
        if 0 in f:
            return None
        h = [top * pow(bottom, -1, Q) % Q for top, bottom in zip(g, f, strict=True)]
        big_g = self.from_ntt([a * b for a, b in zip(h, big_f, strict=True)])
        if any(127 < c < Q - 127 for c in big_g):
            return None
        return bytes([self.logn]) + self.pack(h if self.fndsa else self.from_ntt(h), 14)
