// The platform on Android, and the app's life cycle.
package dev.bothy.android

import android.Manifest
import android.app.Activity
import android.app.Application
import android.content.ComponentCallbacks2
import android.content.Context
import android.content.Intent
import android.content.pm.PackageManager
import android.content.res.Configuration
import android.net.Uri
import android.os.Build
import android.os.Bundle
import android.os.Handler
import android.os.Looper
import android.provider.DocumentsContract
import android.provider.MediaStore
import android.provider.OpenableColumns
import dev.bothy.host.Failure
import dev.bothy.host.Host
import dev.bothy.host.Platform
import dev.bothy.host.Secrets
import dev.bothy.host.Shown
import dev.bothy.host.Sql
import dev.bothy.host.Stream
import java.io.File
import java.io.FileNotFoundException
import java.lang.ref.WeakReference

class Phone private constructor(private val app: Application) :
    Platform, Application.ActivityLifecycleCallbacks, ComponentCallbacks2 {
    /** Set by whatever holds the WebView. */
    @Volatile var toPage: (String) -> Unit = {}
    val host = Host(this) { toPage(it) }

    /** Android backs up nothing in it. */
    private val folder = File(app.noBackupFilesDir, "bothy").apply { mkdirs() }
    private val main = Handler(Looper.getMainLooper())
    @Volatile private var front = WeakReference<Activity>(null)
    private var hasAskedToNotify = false

    init {
        app.registerActivityLifecycleCallbacks(this)
        app.registerComponentCallbacks(this)
    }

    override val secrets: Secrets = KeystoreSecrets(folder)

    override fun openSql(): Sql = AndroidSql(File(folder, "store.db"))

    override fun freeBytes() = folder.usableSpace

    override fun asset(name: String) =
        try {
            app.assets.open("bothy/$name").use { it.readBytes() }
        } catch (_: FileNotFoundException) {
            null
        }

    override fun askForKey(origin: String) = PromptActivity.askForKey(inFront(), origin)

    override fun pick(isPhoto: Boolean): List<Pair<String, Stream>> {
        val picker =
            if (isPhoto && Build.VERSION.SDK_INT >= 33) {
                Intent(MediaStore.ACTION_PICK_IMAGES)
                    .putExtra(MediaStore.EXTRA_PICK_IMAGES_MAX, MediaStore.getPickImagesMaxLimit())
            } else {
                Intent(Intent.ACTION_OPEN_DOCUMENT)
                    .addCategory(Intent.CATEGORY_OPENABLE)
                    .putExtra(Intent.EXTRA_ALLOW_MULTIPLE, true)
            }
        picker.type = if (isPhoto) "image/*" else "*/*"
        return pickWith(picker).map { nameOf(it) to Stream(app.contentResolver.openInputStream(it)) }
    }

    override fun pickPlace(name: String): Stream? {
        val picker = Intent(Intent.ACTION_CREATE_DOCUMENT)
            .addCategory(Intent.CATEGORY_OPENABLE)
            .putExtra(Intent.EXTRA_TITLE, name)
            .setType("application/octet-stream")
        val place = pickWith(picker).firstOrNull() ?: return null
        val output = app.contentResolver.openOutputStream(place, "wt")
        return Stream(output = output) { abort ->
            runCatching { output?.close() }
            if (abort) DocumentsContract.deleteDocument(app.contentResolver, place)
        }
    }

    override fun notify(notice: Shown) = app.notify(notice)

    override fun showWork(runs: List<Shown>, isPaused: Boolean) {
        main.post {
            RunService.show(app, runs)
            if (runs.isNotEmpty()) askToNotify()
        }
    }

    private fun askToNotify() {
        val activity = front.get() ?: return
        if (hasAskedToNotify || Build.VERSION.SDK_INT < 33) return
        hasAskedToNotify = true
        val permission = Manifest.permission.POST_NOTIFICATIONS
        if (app.checkSelfPermission(permission) == PackageManager.PERMISSION_GRANTED) return
        activity.requestPermissions(arrayOf(permission), 0)
    }

    /** A file of the app's own, offered by a hostile picker, must not be read for it. */
    internal fun pickWith(picker: Intent) = PromptActivity.pick(inFront(), picker).filter { it.scheme == "content" }

    private fun inFront() = front.get() ?: throw Failure("no-window", "The app is not in front.")

    private fun nameOf(file: Uri): String {
        val rows = app.contentResolver.query(file, arrayOf(OpenableColumns.DISPLAY_NAME), null, null, null)
        return rows?.use { if (it.moveToFirst()) it.getString(0) else null }?.substringAfterLast('/') ?: "file"
    }

    override fun onActivityResumed(activity: Activity) {
        if (activity is PromptActivity || activity is OpenActivity) return
        front = WeakReference(activity)
        host.lifeCycle("foreground")
        RunService.show(app)
    }

    override fun onActivityStopped(activity: Activity) {
        if (front.get() != activity) return
        front.clear()
        host.lifeCycle("background")
    }

    override fun onTrimMemory(level: Int) {
        if (level != ComponentCallbacks2.TRIM_MEMORY_UI_HIDDEN) host.lifeCycle("memory")
    }

    @Deprecated("Android 14 and later use onTrimMemory alone.")
    override fun onLowMemory() = host.lifeCycle("memory")

    override fun onConfigurationChanged(configuration: Configuration) {}

    override fun onActivityCreated(activity: Activity, state: Bundle?) {}

    override fun onActivityStarted(activity: Activity) {}

    override fun onActivityPaused(activity: Activity) {}

    override fun onActivitySaveInstanceState(activity: Activity, state: Bundle) {}

    override fun onActivityDestroyed(activity: Activity) {}

    companion object {
        private var only: Phone? = null

        /** Given an activity, it takes that to be in front. */
        @Synchronized
        fun of(context: Context): Phone {
            val phone = only ?: Phone(context.applicationContext as Application).also { only = it }
            if (context is Activity) phone.main.post { phone.onActivityResumed(context) }
            return phone
        }
    }
}
