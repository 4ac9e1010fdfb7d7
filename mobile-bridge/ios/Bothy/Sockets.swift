// TCP. A failure's code is Linux's name for it.

import Foundation
import Network

private func failure(_ error: NWError) -> Failure {
    let names: [POSIXErrorCode: String] = [
        .ECONNREFUSED: "ECONNREFUSED", .ETIMEDOUT: "ETIMEDOUT", .ENETUNREACH: "ENETUNREACH", .EHOSTUNREACH: "EHOSTUNREACH",
    ]
    guard case .posix(let code) = error, let name = names[code] else {
        return Failure(code: "ECONNRESET", message: "The connection broke.")
    }
    return Failure(code: name, message: error.localizedDescription)
}

func resolve(_ name: String) async throws -> [String] {
    try await Task.detached { () -> [String] in
        var hints = addrinfo()
        hints.ai_socktype = SOCK_STREAM
        var found: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(name, nil, &hints, &found) == 0, let first = found else {
            throw Failure(code: "ENOTFOUND", message: "\(name) was not found.")
        }
        defer { freeaddrinfo(first) }
        return sequence(first: first, next: { $0.pointee.ai_next }).map { entry -> String in
            var text = [CChar](repeating: 0, count: Int(NI_MAXHOST))
            let info = entry.pointee
            getnameinfo(info.ai_addr, info.ai_addrlen, &text, socklen_t(NI_MAXHOST), nil, 0, NI_NUMERICHOST)
            return String(cString: text)
        }
    }.value
}

func dial(_ address: String, _ port: Int) async throws -> ByteStream {
    guard IPv4Address(address) != nil || IPv6Address(address) != nil else { throw Failure.badCall }
    guard let number = UInt16(exactly: port), let endpoint = NWEndpoint.Port(rawValue: number) else { throw Failure.badCall }
    let tcp = NWProtocolTCP.Options()
    tcp.noDelay = true
    tcp.connectionTimeout = 30
    let connection = NWConnection(host: NWEndpoint.Host(address), port: endpoint, using: NWParameters(tls: nil, tcp: tcp))
    let (states, feed) = AsyncStream.makeStream(of: NWConnection.State.self)
    connection.stateUpdateHandler = { feed.yield($0) }
    connection.start(queue: .global())
    // The loop also ends when its task is cancelled.
    for await state in states {
        switch state {
        case .ready: return stream(over: connection)
        case .waiting(let error), .failed(let error):
            connection.cancel()
            throw failure(error)
        default: continue
        }
    }
    connection.cancel()
    throw CancellationError()
}

/// Nil ends the writing.
private func send(_ bytes: Data?, over connection: NWConnection) async throws {
    try await withCheckedThrowingContinuation { (sent: CheckedContinuation<Void, Error>) in
        let done = NWConnection.SendCompletion.contentProcessed { error in
            if let error { sent.resume(throwing: failure(error)) } else { sent.resume() }
        }
        connection.send(content: bytes, contentContext: bytes == nil ? .finalMessage : .defaultMessage, completion: done)
    }
}

private func receive(over connection: NWConnection) async throws -> (bytes: Data?, isLast: Bool) {
    try await withCheckedThrowingContinuation { (read: CheckedContinuation<(bytes: Data?, isLast: Bool), Error>) in
        connection.receive(minimumIncompleteLength: 1, maximumLength: chunkBytes) { bytes, _, isLast, error in
            if let error, bytes == nil { return read.resume(throwing: failure(error)) }
            read.resume(returning: (bytes, isLast))
        }
    }
}

private func stream(over connection: NWConnection) -> ByteStream {
    var hasEnded = false
    return ByteStream(
        read: {
            if hasEnded { return nil }
            let received = try await receive(over: connection)
            hasEnded = received.isLast
            return received.bytes
        },
        write: { try await send($0, over: connection) },
        end: { try await send(nil, over: connection) },
        close: { abort in
            if abort { connection.forceCancel() } else { connection.cancel() }
        }
    )
}
