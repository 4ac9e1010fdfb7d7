// swift-tools-version: 5.9
// It builds in the package that `npm run build:mobile` writes, where the assets lie beside it.

import PackageDescription

let package = Package(
    name: "Bothy",
    platforms: [.iOS("17.4")],
    products: [
        .library(name: "Bothy", targets: ["Bothy"]),
        .library(name: "BothyActivity", targets: ["BothyActivity"]),
    ],
    targets: [
        .target(name: "BothyActivity", path: "ios/BothyActivity"),
        .target(
            name: "Bothy",
            dependencies: ["BothyActivity"],
            path: ".",
            exclude: ["android", "types", "ios/BothyActivity", "ios/React"],
            sources: ["ios/Bothy"],
            resources: [.copy("assets/bothy"), .copy("ios/PrivacyInfo.xcprivacy")],
            linkerSettings: [.linkedLibrary("sqlite3")]
        ),
    ]
)
