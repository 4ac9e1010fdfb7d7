// A clear activity that asks the person one thing, so that the app's own activities need no code for it.
package dev.bothy.android

import android.app.Activity
import android.app.AlertDialog
import android.content.ActivityNotFoundException
import android.content.Context
import android.content.Intent
import android.net.Uri
import android.os.Bundle
import android.text.InputType
import android.view.View
import android.view.WindowManager
import android.widget.EditText
import java.util.UUID
import java.util.concurrent.CompletableFuture
import java.util.concurrent.ConcurrentHashMap

class PromptActivity : Activity() {
    private class Prompt(val show: PromptActivity.() -> Unit, val answer: CompletableFuture<Any?> = CompletableFuture())

    private val prompt get() = prompts[intent.action.orEmpty()]

    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        val asked = prompt ?: return finish()
        if (state == null) asked.show(this)
    }

    override fun onActivityResult(request: Int, result: Int, data: Intent?) {
        val several = data?.clipData?.run { List(itemCount) { getItemAt(it).uri } }
        answer(if (result == RESULT_OK) several ?: listOfNotNull(data?.data) else null)
    }

    override fun onDestroy() {
        super.onDestroy()
        if (isFinishing) prompt?.answer?.complete(null)
    }

    private fun answer(value: Any?) {
        prompt?.answer?.complete(value)
        finish()
    }

    internal companion object {
        private val prompts = ConcurrentHashMap<String, Prompt>()

        private fun ask(context: Context, show: PromptActivity.() -> Unit): Any? {
            val id = UUID.randomUUID().toString()
            val prompt = Prompt(show).also { prompts[id] = it }
            context.startActivity(Intent(context, PromptActivity::class.java).setAction(id))
            return prompt.answer.get().also { prompts.remove(id) }
        }

        fun askForKey(from: Activity, origin: String) =
            ask(from) {
                val field = EditText(this).apply {
                    inputType = InputType.TYPE_CLASS_TEXT or InputType.TYPE_TEXT_VARIATION_PASSWORD
                    importantForAutofill = View.IMPORTANT_FOR_AUTOFILL_NO
                    hint = "Key"
                }
                AlertDialog.Builder(this, android.R.style.Theme_DeviceDefault_Dialog_Alert)
                    .setTitle("Key for $origin")
                    .setMessage("It stays on this device, and is sent only to that address.")
                    .setView(field)
                    .setPositiveButton(android.R.string.ok) { _, _ -> answer(field.text.toString()) }
                    .setNegativeButton(android.R.string.cancel, null)
                    .setOnDismissListener { answer(null) }
                    .create()
                    .apply { window?.addFlags(WindowManager.LayoutParams.FLAG_SECURE) }
                    .show()
            } as String?

        fun pick(from: Activity, picker: Intent): List<Uri> {
            val picked =
                ask(from) {
                    try {
                        startActivityForResult(picker, 0)
                    } catch (_: ActivityNotFoundException) {
                        answer(null)
                    }
                }
            return (picked as List<*>?).orEmpty().filterIsInstance<Uri>()
        }
    }
}
