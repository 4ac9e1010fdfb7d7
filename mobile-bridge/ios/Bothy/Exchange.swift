// One HTTP request. It is suspended while the page has not taken what came, and follows no redirect.

import Foundation

private let session = URLSession(configuration: .ephemeral)

final class Exchange: NSObject, URLSessionDataDelegate, @unchecked Sendable {
    enum Piece { case head(HTTPURLResponse), body(Data) }

    let task: URLSessionDataTask
    private let pieces: AsyncThrowingStream<Piece, Error>
    private let feed: AsyncThrowingStream<Piece, Error>.Continuation

    init(_ request: URLRequest) {
        let made = AsyncThrowingStream.makeStream(of: Piece.self, throwing: Error.self)
        pieces = made.stream
        feed = made.continuation
        task = session.dataTask(with: request)
        super.init()
        task.delegate = self
        task.resume()
    }

    func next() async throws -> Piece? {
        // Every iterator takes from the one buffer.
        var iterator = pieces.makeAsyncIterator()
        let piece = try await withTaskCancellationHandler {
            try await iterator.next()
        } onCancel: {
            self.task.cancel()
        }
        if case .body = piece { task.resume() }
        return piece
    }

    func read() async throws -> Data? {
        guard case .body(let bytes) = try await next() else { return nil }
        return bytes
    }

    func urlSession(
        _: URLSession, task _: URLSessionTask, willPerformHTTPRedirection _: HTTPURLResponse, newRequest _: URLRequest,
        completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        completionHandler(nil)
    }

    func urlSession(
        _: URLSession, dataTask _: URLSessionDataTask, didReceive response: URLResponse,
        completionHandler: @escaping @Sendable (URLSession.ResponseDisposition) -> Void
    ) {
        if let head = response as? HTTPURLResponse { feed.yield(.head(head)) }
        completionHandler(.allow)
    }

    func urlSession(_: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        dataTask.suspend()
        feed.yield(.body(data))
    }

    func urlSession(_: URLSession, task _: URLSessionTask, didCompleteWithError error: Error?) {
        guard let error else { return feed.finish() }
        let names: [URLError.Code: String] = [
            .cannotConnectToHost: "ECONNREFUSED", .cannotFindHost: "ENOTFOUND", .timedOut: "ETIMEDOUT",
            .notConnectedToInternet: "ENETUNREACH",
        ]
        let name = (error as? URLError).flatMap { names[$0.code] }
        feed.finish(throwing: Failure(code: name ?? "ECONNRESET", message: error.localizedDescription))
    }
}
