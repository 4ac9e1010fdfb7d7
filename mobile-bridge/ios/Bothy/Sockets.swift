// TCP. A failure's code is Linux's name for it.

import Foundation
import Network

private func failure(_ error: NWError) -> Failure {
    let names: [POSIXErrorCode: String] = [
        .ECONNREFUSED: "ECONNREFUSED", .ETIMEDOUT: "ETIMEDOUT", .ENETUNREACH: "ENETUNREACH", .EHOSTUNREACH: "EHOSTUNREACH",
    ]
    guard case .posix(let code) = error, let name = names[code] else { return Failure(code: "ECONNRESET", message: "The connection broke.") }
    return Failure(code: name, message: error.localizedDescription)
}

func resolve(_ name: String) async throws -> [String] {
    try await Task.detached { () -> [String] in
        var hints = addrinfo()
        hints.ai_socktype = SOCK_STREAM
        var first: UnsafeMutablePointer<addrinfo>?
        guard getaddrinfo(name, nil, &hints, &first) == 0, let first else { throw Failure(code: "ENOTFOUND", message: "\(name) was not found.") }
        defer { freeaddrinfo(first) }
        return sequence(first: first) { $0.pointee.ai_next }.map { entry in
            var text = [CChar](repeating: 0, count: Int(NI_MAXHOST))
            getnameinfo(entry.pointee.ai_addr, entry.pointee.ai_addrlen, &text, socklen_t(NI_MAXHOST), nil, 0, NI_NUMERICHOST)
            return String(cString: text)
        }
    }.value
}

func dial(_ address: String, _ port: Int) async throws -> ByteStream {
    guard IPv4Address(address) != nil || IPv6Address(address) != nil, let port = UInt16(exactly: port) else { throw Failure.badCall }
    let tcp = NWProtocolTCP.Options()
    (tcp.noDelay, tcp.connectionTimeout) = (true, 30)
    let connection = NWConnection(host: .init(address), port: .init(integerLiteral: port), using: NWParameters(tls: nil, tcp: tcp))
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

private func stream(over connection: NWConnection) -> ByteStream {
    var hasEnded = false
    let send = { (bytes: Data?) async throws -> Void in
        try await withCheckedThrowingContinuation { (sent: CheckedContinuation<Void, Error>) in
            let done = NWConnection.SendCompletion.contentProcessed { error in
                if let error { sent.resume(throwing: failure(error)) } else { sent.resume() }
            }
            connection.send(content: bytes, contentContext: bytes == nil ? .finalMessage : .defaultMessage, completion: done)
        }
    }
    return ByteStream(
        read: {
            if hasEnded { return nil }
            return try await withCheckedThrowingContinuation { (read: CheckedContinuation<Data?, Error>) in
                connection.receive(minimumIncompleteLength: 1, maximumLength: chunkBytes) { bytes, _, isComplete, error in
                    hasEnded = isComplete
                    if let error, bytes == nil { read.resume(throwing: failure(error)) } else { read.resume(returning: bytes) }
                }
            }
        },
        write: { try await send($0) },
        end: { try await send(nil) },
        close: { $0 ? connection.forceCancel() : connection.cancel() }
    )
}
