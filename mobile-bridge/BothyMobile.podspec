require "json"

package = JSON.parse(File.read(File.join(__dir__, "package.json")))

Pod::Spec.new do |spec|
  spec.name = "BothyMobile"
  spec.version = package["version"]
  spec.summary = package["description"]
  spec.license = package["license"]
  # CocoaPods demands these three, and reads none of them for a pod that lies in node_modules.
  spec.authors = "Bothy"
  spec.homepage = "https://bothy.invalid"
  spec.source = { path: "." }
  spec.platforms = { ios: "17.4" }
  spec.swift_version = "5.9"
  spec.source_files = "ios/**/*.{swift,m}"
  spec.resources = "assets/bothy"
  spec.resource_bundles = { "BothyPrivacy" => ["ios/PrivacyInfo.xcprivacy"] }
  spec.libraries = "sqlite3"
  spec.dependency "React-Core"
end
