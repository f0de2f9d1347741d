{{ form_pupils(ref('forms')) }}
