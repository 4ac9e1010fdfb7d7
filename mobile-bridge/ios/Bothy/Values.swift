// Plain data to and from the channel's JSON: dictionaries, arrays, strings, numbers, booleans, NSNull and Data.

import Foundation

let chunkBytes = 384 * 1024
/// A frame holds this many bytes itself. The rest go ahead of it in chunks.
private let inlineBytes = 16 * 1024

/// Its code and message cross the channel, so they hold no path and no key.
public struct Failure: LocalizedError {
    public let code: String
    public let message: String
    public var errorDescription: String? { message }

    static let badCall = Failure(code: "bad-call", message: "The call has the wrong shape.")
}

func cast<T>(_ value: Any?, to _: T.Type = T.self) throws -> T {
    guard let value = value as? T else { throw Failure.badCall }
    return value
}

struct Params {
    let values: [String: Any]

    func callAsFunction<T>(_ name: String) throws -> T { try cast(values[name]) }

    func text(_ name: String) throws -> String { try self(name) }

    func pairs(_ name: String) throws -> [(String, Any)] {
        try cast(values[name], to: [[Any]].self).map { pair in
            guard pair.count == 2 else { throw Failure.badCall }
            return (try cast(pair[0]), pair[1])
        }
    }
}

private func part(of ahead: Data, at place: [Int]) throws -> Data {
    guard place.count == 2, place.allSatisfy({ (0...ahead.count).contains($0) }) else { throw Failure.badCall }
    let (start, end) = (place[0], place[0] + place[1])
    guard end <= ahead.count else { throw Failure.badCall }
    return ahead.subdata(in: start..<end)
}

func unpack(_ json: Any, _ ahead: Data) throws -> Any {
    if let items = json as? [Any] { return try items.map { try unpack($0, ahead) } }
    guard let fields = json as? [String: Any] else { return json }
    if let text = fields["$bytes"] as? String { return try cast(Data(base64Encoded: text), to: Data.self) }
    if let place = fields["$bytes"] as? [Int] { return try part(of: ahead, at: place) }
    if fields["$undefined"] != nil { return NSNull() }
    if let text = fields["$number"] as? String { return Double(text) ?? .nan }
    var plain: [String: Any] = [:]
    for (key, value) in fields {
        plain[key.hasPrefix("$$") ? String(key.dropFirst()) : key] = try unpack(value, ahead)
    }
    return plain
}

/// Gives what JSONSerialization can write, and leaves in `ahead` the bytes that must be sent first.
final class Packer {
    private(set) var ahead = Data()
    private var roomBytes = inlineBytes

    func pack(_ value: Any) -> Any {
        if let items = value as? [Any] { return items.map(pack) }
        if let fields = value as? [String: Any] {
            var packed: [String: Any] = [:]
            for (key, item) in fields { packed[key.hasPrefix("$") ? "$" + key : key] = pack(item) }
            return packed
        }
        guard let bytes = value as? Data else { return value }
        if bytes.count > roomBytes {
            ahead.append(bytes)
            return ["$bytes": [ahead.count - bytes.count, bytes.count]]
        }
        roomBytes -= bytes.count
        return ["$bytes": bytes.base64EncodedString()]
    }
}
