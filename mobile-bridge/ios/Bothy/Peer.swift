// One end of one lane of the channel.

import Foundation

let version = 1
let pageAddress = URL(string: "https://bothy.invalid/")!
private let maxFrameBytes = 192 << 20
private let maxChunkedBytes = 512 << 20

/// Nil for all that is not a frame of this version, from this load of the page.
func readFrame(token: String, _ text: String) -> [String: Any]? {
    guard text.utf8.count <= maxFrameBytes,
        let frame = try? JSONSerialization.jsonObject(with: Data(text.utf8)) as? [String: Any],
        frame["v"] as? Int == version, frame["token"] as? String == token
    else { return nil }
    return frame
}

@MainActor
final class Peer {
    /// What is done before it returns is done in the order that the calls came. The rest is a task, which may be cancelled.
    typealias Serve = @MainActor (_ method: String, Params) throws -> @MainActor () async throws -> Any?

    private let opening: [String: Any]
    private let send: (String) -> Void
    private let serve: Serve
    private var waiting: [Int: CheckedContinuation<Any, Error>] = [:]
    private var serving: [Int: Task<Void, Never>] = [:]
    private var slots: [Int: Data] = [:]
    private var chunkedBytes = 0
    private var lastId = 0
    private var ending: Failure?

    init(token: String, lane: String, send: @escaping (String) -> Void, serve: @escaping Serve) {
        opening = ["v": version, "token": token, "lane": lane]
        self.send = send
        self.serve = serve
    }

    @discardableResult
    func call(_ method: String, _ params: [String: Any]) async throws -> Any {
        if let ending { throw ending }
        lastId += 1
        let id = lastId
        try post(["kind": "call", "id": id, "method": method, "params": params])
        return try await withCheckedThrowingContinuation { waiting[id] = $0 }
    }

    func receive(_ frame: [String: Any]) {
        guard frame["lane"] as? String == opening["lane"] as? String, let kind = frame["kind"] as? String else { return }
        if kind == "chunk", let slot = frame["slot"] as? Int, let text = frame["data"] as? String {
            // Bytes that cannot be read must fail the call that names them, as too many do.
            let bytes = Data(base64Encoded: text)
            chunkedBytes += bytes?.count ?? maxChunkedBytes + 1
            if let bytes, chunkedBytes <= maxChunkedBytes { slots[slot, default: Data()].append(bytes) } else { slots = [:] }
        }
        guard let id = frame["id"] as? Int else { return }
        switch kind {
        case "call": answer(id, frame)
        case "reply":
            let result = Result { try take(frame["result"]) }
            waiting.removeValue(forKey: id)?.resume(with: result)
        case "fail":
            let failure = Failure(code: frame["code"] as? String ?? "failed", message: frame["message"] as? String ?? "")
            waiting.removeValue(forKey: id)?.resume(throwing: failure)
        case "cancel": serving[id]?.cancel()
        default: break
        }
    }

    func close() {
        let lost = Failure(code: "unknown-outcome", message: "The engine restarted during this call. Look before trying again.")
        ending = lost
        for call in waiting.values { call.resume(throwing: lost) }
        waiting = [:]
        for task in serving.values { task.cancel() }
    }

    private func take(_ json: Any?) throws -> Any {
        defer { (slots, chunkedBytes) = ([:], 0) }
        return try unpack(json ?? NSNull(), slots)
    }

    private func answer(_ id: Int, _ frame: [String: Any]) {
        let begun = Result {
            let params = Params(values: try cast(take(frame["params"])))
            return try serve(cast(frame["method"]), params)
        }
        serving[id] = Task {
            do {
                let result = try await begun.get()()
                try post(["kind": "reply", "id": id, "result": result ?? NSNull()])
            } catch {
                // Another error's message may name a file.
                let failure = error as? Failure ?? Failure(code: "failed", message: "It failed with code \((error as NSError).code).")
                try? post(["kind": "fail", "id": id, "code": failure.code, "message": failure.message])
            }
            serving[id] = nil
        }
    }

    private func post(_ fields: [String: Any]) throws {
        guard ending == nil else { return }
        let packer = Packer()
        let last = try written(cast(packer.pack(fields)))
        for (slot, bytes) in packer.ahead.enumerated() {
            for at in stride(from: 0, to: bytes.count, by: chunkBytes) {
                let data = bytes.dropFirst(at).prefix(chunkBytes).base64EncodedString()
                send(try written(["kind": "chunk", "slot": slot, "data": data]))
            }
        }
        send(last)
    }

    private func written(_ fields: [String: Any]) throws -> String {
        let frame = fields.merging(opening) { $1 }
        guard JSONSerialization.isValidJSONObject(frame) else { throw Failure.badCall }
        return String(decoding: try JSONSerialization.data(withJSONObject: frame, options: .withoutEscapingSlashes), as: UTF8.self)
    }
}
