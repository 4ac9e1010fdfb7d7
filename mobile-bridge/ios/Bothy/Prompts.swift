// Asks the person for a key, for files or for a place to save one.

import PhotosUI
import UIKit
import UniformTypeIdentifiers

typealias Picked = (name: String, stream: ByteStream)

/// The picker made the file for this app alone, so it is unlinked at once and lasts only while it is open.
private func openDocument(_ address: URL) throws -> Picked {
    let file = try FileHandle(forReadingFrom: address)
    try? FileManager.default.removeItem(at: address)
    let stream = ByteStream(read: { try file.read(upToCount: chunkBytes) }, close: { _ in try? file.close() })
    return (address.lastPathComponent, stream)
}

/// As JPEG, which every model reads.
private func loadPhoto(_ photo: NSItemProvider) async throws -> Data {
    try await withCheckedThrowingContinuation { (loaded: CheckedContinuation<Data, Error>) in
        _ = photo.loadDataRepresentation(for: .image) { bytes, error in
            let jpeg = bytes.flatMap { UIImage(data: $0) }?.jpegData(compressionQuality: 0.9)
            if let jpeg { loaded.resume(returning: jpeg) } else { loaded.resume(throwing: error ?? Failure.badCall) }
        }
    }
}

private func openPhoto(_ photo: NSItemProvider) -> Picked {
    var isRead = false
    let read = { () async throws -> Data? in
        if isRead { return nil }
        isRead = true
        return try await loadPhoto(photo)
    }
    return ((photo.suggestedName ?? "photo") + ".jpg", ByteStream(read: read, close: { _ in }))
}

@MainActor
final class Prompt: NSObject, UIDocumentPickerDelegate, PHPickerViewControllerDelegate {
    private var answer: CheckedContinuation<Any?, Never>?

    /// Nil if the person cancels.
    func askForKey(origin: String) async throws -> String? {
        let about = "It stays on this device, and is sent only to that address."
        let alert = UIAlertController(title: "Key for \(origin)", message: about, preferredStyle: .alert)
        alert.addTextField { $0.isSecureTextEntry = true }
        alert.addAction(UIAlertAction(title: "Cancel", style: .cancel) { _ in self.finish(nil) })
        let accept = UIAlertAction(title: "OK", style: .default) { [weak alert] _ in
            self.finish(alert?.textFields?.first?.text)
        }
        alert.addAction(accept)
        return try await ask(alert) as? String
    }

    func pickDocuments() async throws -> [Picked] {
        let picker = UIDocumentPickerViewController(forOpeningContentTypes: [.item], asCopy: true)
        picker.delegate = self
        picker.allowsMultipleSelection = true
        let copies = try await ask(picker) as? [URL]
        return try (copies ?? []).map(openDocument)
    }

    func pickPhotos() async throws -> [Picked] {
        var wanted = PHPickerConfiguration()
        wanted.filter = .images
        wanted.selectionLimit = 0
        let picker = PHPickerViewController(configuration: wanted)
        picker.delegate = self
        let results = try await ask(picker) as? [PHPickerResult]
        return (results ?? []).map { openPhoto($0.itemProvider) }
    }

    /// iOS asks for the place only once the file is whole, so it is `end` that fails if the person cancels.
    func pickPlace(name: String) throws -> ByteStream {
        let folder = URL.temporaryDirectory.appending(path: UUID().uuidString)
        let draft = folder.appending(path: name.replacingOccurrences(of: "/", with: "-"))
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        try Data().write(to: draft)
        let file = try FileHandle(forWritingTo: draft)
        let end = { @MainActor () async throws -> Void in
            try file.close()
            let picker = UIDocumentPickerViewController(forExporting: [draft], asCopy: true)
            picker.delegate = self
            if try await self.ask(picker) == nil { throw Failure(code: "cancelled", message: "No place was chosen.") }
        }
        let close = { (_: Bool) -> Void in try? FileManager.default.removeItem(at: folder) }
        return ByteStream(write: { try file.write(contentsOf: $0) }, end: end, close: close)
    }

    func documentPicker(_: UIDocumentPickerViewController, didPickDocumentsAt urls: [URL]) { finish(urls) }

    func documentPickerWasCancelled(_: UIDocumentPickerViewController) { finish(nil) }

    func picker(_ picker: PHPickerViewController, didFinishPicking results: [PHPickerResult]) {
        // Nothing else can be shown until it has gone.
        picker.dismiss(animated: true) { self.finish(results) }
    }

    private func ask(_ controller: UIViewController) async throws -> Any? {
        let scenes = UIApplication.shared.connectedScenes.compactMap { $0 as? UIWindowScene }
        guard var top = scenes.compactMap(\.keyWindow).first?.rootViewController else {
            throw Failure(code: "no-window", message: "The app is not in front.")
        }
        while let over = top.presentedViewController, !over.isBeingDismissed { top = over }
        // A swipe would dismiss it without an answer.
        controller.isModalInPresentation = true
        top.present(controller, animated: true)
        return await withCheckedContinuation { answer = $0 }
    }

    private func finish(_ value: Any?) {
        answer?.resume(returning: value)
        answer = nil
    }
}
