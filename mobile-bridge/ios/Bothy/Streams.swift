// Bodies, sockets and picked files. The page knows each only by a random id, and reads when it has room.

import Foundation

struct ByteStream {
    /// Nil at the end.
    var read: () async throws -> Data? = { throw Failure.badCall }
    var write: (Data) async throws -> Void = { _ in throw Failure.badCall }
    /// Nothing more will be written.
    var end: () async throws -> Void = {}
    var close: (_ abort: Bool) -> Void
}

private let maxStreams = 1024

@MainActor
final class Streams {
    private var open: [String: ByteStream] = [:]

    func find(_ params: Params) throws -> ByteStream {
        guard let stream = try open[params.text("stream")] else {
            throw Failure(code: "no-stream", message: "The stream has been closed.")
        }
        return stream
    }

    /// It is closed at once if the call that opened it is no longer wanted.
    func add(_ stream: ByteStream, with fields: [String: Any] = [:]) throws -> [String: Any] {
        guard !Task.isCancelled, open.count < maxStreams else {
            stream.close(true)
            throw Failure(code: "EMFILE", message: "Too many streams are open.")
        }
        let id = UUID().uuidString
        open[id] = stream
        return fields.merging(["stream": id]) { $1 }
    }

    func close(_ id: String, abort: Bool) { open.removeValue(forKey: id)?.close(abort) }

    func closeAll() { for id in open.keys { close(id, abort: true) } }
}
